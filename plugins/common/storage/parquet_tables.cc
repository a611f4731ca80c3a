#include "plugins/common/storage/parquet_tables.h"

#include <parquet/arrow/reader.h>
#include <algorithm>

#include "plugins/common/storage/arrow_tables.h"

namespace myna {

std::shared_ptr<arrow::Table> ReadParquet(const DataSource& source, double& bytes,
                                          std::vector<std::string>& left_out) try {
  LimitArrowThreads();
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  parquet::arrow::FileReaderBuilder builder;
  Check(builder.OpenFile(source.path, /*memory_map=*/false, properties));
  const auto reader = Checked(builder.Build());
  const auto metadata = reader->parquet_reader()->metadata();
  std::vector<int> leaves;
  for (int leaf = 0; leaf < metadata->num_columns(); ++leaf) {
    const parquet::schema::Node& root = *metadata->schema()->GetColumnRoot(leaf);
    const parquet::ColumnDescriptor& column = *metadata->schema()->Column(leaf);
    if (root.is_group() && !root.logical_type()->is_list() &&
        (column.physical_type() == parquet::Type::BYTE_ARRAY || root.logical_type()->is_map())) {
      left_out.push_back(column.path()->ToDotString());
      continue;
    }
    leaves.push_back(leaf);
    for (int group = 0; group < metadata->num_row_groups(); ++group) {
      const auto chunk = metadata->RowGroup(group)->ColumnChunk(leaf);
      bytes += std::max(sizeof(double) * static_cast<double>(chunk->num_values()),
                        static_cast<double>(chunk->total_uncompressed_size()));
    }
  }
  source.RequireWithinLimit(bytes);
  reader->set_use_threads(true);
  return Checked(reader->ReadTable(leaves));
} catch (const std::exception&) {
  source.Rethrow();
}

}  // namespace myna
