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
    const DataSource state = DataSource::Open(source.path / "state.json", source.size_limit);
    std::vector<std::filesystem::path> files;
    state.Reading([&] {
      const auto json = nlohmann::json::parse(ReadFile(state.path, size_t{64} << 20));
      for (const auto& entry : json.at("_data_files"))
        files.emplace_back(entry.at("filename").get<std::string>());
    });
    arrow::MemoryPool& pool = NewPool(source);
    // An episode of a row a step may go on in the next file.
    std::vector<std::shared_ptr<arrow::Table>> tables;
    tables.reserve(files.size());
    for (const std::filesystem::path& file : files)
      tables.push_back(
          ReadArrow(DataSource::Open(source.path / file.filename(), source.size_limit), pool));
    Document document;
    if (!tables.empty()) AddSheets(*Checked(arrow::ConcatenateTables(tables)), document);
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Imitation, "imitation",
            "A folder of trajectories that the imitation library saved.")
