#include <boost/algorithm/string/replace.hpp>
#include <format>
#include <nlohmann/json.hpp>

#include "core/files.h"
#include "core/format.h"
#include "core/plugin.h"
#include "plugins/common/storage/hdf5_arrays.h"
#include "plugins/formats/minari/writer.h"

namespace myna {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// Python's dialect of JSON has a bare Infinity, which becomes null.
Json Parse(std::string text) {
  for (const char* word : {"-Infinity", "Infinity", "NaN"}) boost::replace_all(text, word, "null");
  return Json::parse(text);
}

std::optional<Space> SpaceOf(const Json& space) {
  if (space.at("type") == "Discrete" && space.value("start", 0) == 0)
    return Space::Discrete(space.at("n"));
  if (space.at("type") != "Box" || space.at("shape").size() != 1) return std::nullopt;
  const auto bounds = [&](const char* key, double none) {
    std::vector<double> values;
    for (const Json& bound : space.at(key))
      values.push_back(bound.is_null() ? none : bound.get<double>());
    return values;
  };
  return Space::Box(bounds("low", -INFINITY), bounds("high", INFINITY));
}

class Minari final : public Format, public WritableFormat {
 public:
  using Options = NoOptions;

  Minari(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    if (is_directory(source.path))
      return exists(FileOf(source)) || exists(source.path / "data/metadata.json");
    return IsHdf5(source) &&
           !NumberedGroups(OpenHdf5(source.path).getGroup("/"), "episode_").empty();
  }

  Document Read(const DataSource& source) const override {
    const fs::path path = FileOf(source);
    if (!exists(path))
      throw source.Error(
          "is a Minari dataset with no data/main_data.hdf5. Myna reads those whose data_format is "
          "hdf5.");
    const HighFive::Group root = OpenHdf5(path).getGroup("/");
    Document document;
    for (const std::string& name : NumberedGroups(root, "episode_")) {
      const HighFive::Group group = root.getGroup(name);
      Sheet& sheet =
          document.sheets.emplace_back(Sheet{.series = SeriesIn(group), .episode = name});
      for (Series& series : sheet.series) {
        if (series.name == "observations" && group.hasAttribute(kNoLastObservation))
          series = series.Slice(0, series.rows - 1);
      }
      std::erase_if(sheet.series, [&](const Series& series) {
        return (series.name == "rewards" && group.hasAttribute(kNoRewards)) ||
               ((series.name == "terminations" || series.name == "truncations") &&
                group.hasAttribute(kNoEnding));
      });
    }

    // Before version 0.5 the metadata were attributes.
    std::string space = root.hasAttribute("action_space")
                            ? root.getAttribute("action_space").read<std::string>()
                            : "";
    if (const fs::path file = path.parent_path() / "metadata.json"; exists(file))
      space = Parse(ReadFile(file, size_t{64} << 20)).value("action_space", space);
    if (!space.empty()) document.action_space = SpaceOf(Parse(space));
    return document;
  }

  std::vector<std::string> Write(const Dataset& data, const fs::path& path) const override {
    return WriteMinari(data, path);
  }

 private:
  static fs::path FileOf(const DataSource& source) {
    if (!is_directory(source.path)) return source.path;
    return exists(source.path / "main_data.hdf5") ? source.path / "main_data.hdf5"
                                                  : source.path / "data/main_data.hdf5";
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Minari, "minari", "A Minari dataset's folder, or its HDF5 file.")
