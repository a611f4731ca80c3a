#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/files.h"
#include "core/format.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/storage/arrow_tables.h"
#include "plugins/common/storage/parquet_tables.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

class LeRobot final : public Format {
 public:
  using Options = NoOptions;

  LeRobot(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return is_directory(source.path) && exists(source.path / "meta/info.json");
  }

  Document Read(const DataSource& source) const override {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::recursive_directory_iterator(source.path / "data")) {
      if (file.extension() == ".parquet" && !file.filename().string().starts_with('.'))
        files.push_back(file);
    }
    if (files.empty()) throw source.Error("has no Parquet file under data/.");
    std::ranges::sort(files);  // Their numbers are padded with zeros.
    const auto table = ReadParquet(files, source);
    Document document{.sheets = {{.series = SeriesOf(*table)}},
                      .observations = {"observation.state", "observation.environment_state"},
                      .actions = {"action"}};

    const auto info =
        nlohmann::json::parse(ReadFile(source.path / "meta/info.json", size_t{64} << 20));
    if (const int64_t promised = info.value("total_frames", table->num_rows());
        promised != table->num_rows())
      document.notes.push_back(
          Formatted("{} should have {} frames by its meta/info.json, but its files hold {}.",
                    source.path.string(), promised, table->num_rows()));
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::LeRobot, "lerobot", "A LeRobot dataset's states and actions.")
