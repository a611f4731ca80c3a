#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <deque>
#include <nlohmann/json.hpp>

#include "core/files.h"
#include "core/format.h"
#include "core/plugin.h"
#include "plugins/common/storage/arrow_tables.h"

namespace myna {
namespace {

/// A Hugging Face dataset: state.json lists files in Arrow's stream format.
class Imitation final : public Format {
 public:
  using Options = NoOptions;

  Imitation(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return is_directory(source.path) && exists(source.path / "state.json");
  }

  Document Read(const DataSource& source) const override {
    const auto state =
        nlohmann::json::parse(ReadFile(source.path / "state.json", size_t{64} << 20));
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = &pools_.emplace_back(
        arrow::default_memory_pool(), static_cast<int64_t>(std::min(source.size_limit, 1e18)));
    Document document;
    for (const auto& entry : state.at("_data_files")) {
      const auto file =
          source.path / std::filesystem::path(entry.at("filename").get<std::string>()).filename();
      const auto reader = Checked(arrow::ipc::RecordBatchStreamReader::Open(
          Checked(arrow::io::ReadableFile::Open(file, options.memory_pool)), options));
      const auto table = reader->ToTable();
      if (table.status().IsOutOfMemory()) source.RequireWithinLimit(source.size_limit * 1.001);
      Check(Checked(table)->ValidateFull());
      AddSheets(**table, document);
    }
    return document;
  }

 private:
  mutable std::deque<arrow::CappedMemoryPool> pools_;  // They must outlive the documents.
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Imitation, "imitation",
            "A folder of trajectories that the imitation library saved.")
