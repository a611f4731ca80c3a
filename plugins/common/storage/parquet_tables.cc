#include "plugins/common/storage/parquet_tables.h"

#include <parquet/arrow/reader.h>
#include <algorithm>

#include "plugins/common/storage/arrow_tables.h"

namespace myna {

std::shared_ptr<arrow::Table> ReadParquet(const std::vector<std::filesystem::path>& files,
                                          const DataSource& source) {
  LimitArrowThreads();
  std::vector<std::shared_ptr<arrow::Table>> tables;
  double bytes = 0;
  for (const std::filesystem::path& file : files) {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    Check(builder.OpenFile(file, /*memory_map=*/false, properties));
    const auto reader = Checked(builder.Build());
    const auto metadata = reader->parquet_reader()->metadata();
    std::vector<int> leaves;
    for (int leaf = 0; leaf < metadata->num_columns(); ++leaf) {
      const parquet::schema::Node& root = *metadata->schema()->GetColumnRoot(leaf);
      if (root.is_group() && !root.logical_type()->is_list()) continue;
      leaves.push_back(leaf);
      for (int group = 0; group < metadata->num_row_groups(); ++group) {
        const auto chunk = metadata->RowGroup(group)->ColumnChunk(leaf);
        bytes += std::max(sizeof(double) * static_cast<double>(chunk->num_values()),
                          static_cast<double>(chunk->total_uncompressed_size()));
      }
    }
    source.RequireWithinLimit(bytes);
    reader->set_use_threads(true);
    tables.push_back(Checked(reader->ReadTable(leaves)));
  }
  return Checked(arrow::ConcatenateTables(
      tables,
      {.unify_schemas = true, .field_merge_options = arrow::Field::MergeOptions::Permissive()}));
}

}  // namespace myna
