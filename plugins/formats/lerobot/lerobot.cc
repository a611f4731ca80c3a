#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/files.h"
#include "core/format.h"
#include "core/formatted.h"
#include "core/number_text.h"
#include "core/plugin.h"
#include "plugins/common/storage/arrow_tables.h"
#include "plugins/common/storage/parquet_tables.h"

namespace myna {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

// A feature's names are a list, lists under keys such as "motors", or keys with their positions.
void AddNames(const Json& names, std::vector<std::string>& all) {
  if (names.is_string()) all.push_back(names);
  if (!names.is_structured()) return;
  std::map<int64_t, std::string> placed;
  for (const auto& [key, value] : names.items()) {
    if (value.is_number_integer()) placed[value.get<int64_t>()] = key;
    AddNames(value, all);
  }
  for (const auto& [position, name] : placed) all.push_back(name);
}

void Describe(const Json& info, const DataSource& source, Document& document) {
  if (info.contains("fps") && info.at("fps").is_number())
    document.rate = info.at("fps").get<double>();
  std::vector<Series>& all = document.sheets[0].series;
  const Json features = info.value("features", Json::object());
  for (const auto& [key, feature] : features.items()) {
    if (feature.value("dtype", "") == "video") document.left_out.push_back(key);
    const auto series = std::ranges::find(all, key, &Series::name);
    if (series == all.end()) continue;
    if (const Json shape = feature.value("shape", Json::array());
        shape.size() == 1 && shape[0] != series->width &&
        (key == "action" || key == "observation.state"))
      document.notes.push_back(
          Formatted("{} should have {} numbers in {} by its meta/info.json, but its files hold {}.",
                    source.path.string(), shape[0].dump(), key, series->width));
    std::vector<std::string> names;
    AddNames(feature.value("names", Json()), names);
    if (std::ssize(names) == series->width &&
        std::set(names.begin(), names.end()).size() == names.size())
      series->columns = names;
  }
  const int64_t frames = all.empty() ? 0 : all[0].rows;
  if (const int64_t promised = info.value("total_frames", frames); promised != frames)
    document.notes.push_back(
        Formatted("{} should have {} frames by its meta/info.json, but its files hold {}.",
                  source.path.string(), promised, frames));
}

class LeRobot final : public Format {
 public:
  using Options = NoOptions;

  LeRobot(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return is_directory(source.path) && is_directory(source.path / "meta") &&
           (exists(source.path / "meta/info.json") || exists(source.path / "data/chunk-000"));
  }

  Document Read(const DataSource& source) const override {
    const DataSource info = DataSource::Open(source.path / "meta/info.json", source.size_limit);
    std::vector<fs::path> files;
    if (is_directory(source.path / "data")) {
      for (const fs::path& file : fs::recursive_directory_iterator(source.path / "data")) {
        if (file.extension() == ".parquet" && !file.filename().string().starts_with('.'))
          files.push_back(file);
      }
    }
    if (files.empty()) throw source.Error("has no Parquet file under data/.");
    std::ranges::sort(files, NaturallyBefore);

    Document document{.sheets = {},
                      .observations = {"observation.state", "observation.environment_state"},
                      .actions = {"action"}};
    std::vector<std::shared_ptr<arrow::Table>> tables;
    const auto starts = std::make_shared<std::map<int64_t, std::string>>();
    int64_t rows = 0;
    double bytes = 0;
    for (const fs::path& file : files) {
      tables.push_back(
          ReadParquet(DataSource::Open(file, source.size_limit), bytes, document.left_out));
      (*starts)[rows] = file.lexically_relative(source.path);
      rows += tables.back()->num_rows();
    }
    document.sheets.push_back(
        {.series = SeriesOf(*Checked(arrow::ConcatenateTables(
             tables, {.unify_schemas = true,
                      .field_merge_options = arrow::Field::MergeOptions::Permissive()})))});
    for (Series& series : document.sheets[0].series) {
      series.place = [starts](int64_t row) {
        const auto& [first, file] = *std::prev(starts->upper_bound(row));
        return Formatted("{}, row {}", file, row - first);
      };
    }
    info.Reading(
        [&] { Describe(Json::parse(ReadFile(info.path, size_t{64} << 20)), source, document); });
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::LeRobot, "lerobot", "A LeRobot dataset's states and actions.")
