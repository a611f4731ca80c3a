#include <algorithm>

#include "core/files.h"
#include "core/format.h"
#include "core/formatted.h"
#include "core/number_text.h"
#include "core/plugin.h"
#include "plugins/common/storage/arrow_tables.h"
#include "plugins/common/storage/description.h"
#include "plugins/common/storage/hdf5_arrays.h"
#include "plugins/common/storage/parquet_tables.h"
#include "plugins/formats/minari/stored_space.h"
#include "plugins/formats/minari/writer.h"

namespace myna {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

// Returns the folder that holds metadata.json.
fs::path DataFolder(const DataSource& source) {
  if (!is_directory(source.path)) return source.path.parent_path();
  return is_directory(source.path / "data") ? source.path / "data" : source.path;
}

std::vector<fs::path> SortedEntries(const fs::path& folder) {
  std::vector<fs::path> entries(fs::directory_iterator(folder), {});
  std::erase_if(entries,
                [](const fs::path& entry) { return entry.filename().string().starts_with('.'); });
  std::ranges::sort(entries, NaturallyBefore);
  return entries;
}

// Before version 0.5 the metadata were attributes, which this adds to `metadata`.
Document ReadHdf5(const DataSource& file, Json& metadata) {
  const HighFive::Group root = OpenHdf5(file.path).getGroup("/");
  for (const char* key : {"observation_space", "action_space"}) {
    if (root.hasAttribute(key) && !metadata.contains(key))
      metadata[key] = root.getAttribute(key).read<std::string>();
  }
  Document document = EpisodesIn(root, NumberedGroups(root, "episode_"));
  const auto shared = std::make_shared<DataSource>(file);
  for (Sheet& sheet : document.sheets) {
    const HighFive::Group group = root.getGroup(sheet.episode);
    for (Series& series : sheet.series) {
      if (series.name == "observations" && group.hasAttribute(kNoLastObservation))
        series = series.Slice(0, series.rows - 1);
      series.read = [shared, read = series.read](int64_t first, MatrixSpan into) {
        shared->Reading([&] { read(first, into); });
      };
    }
    std::erase_if(sheet.series, [&](const Series& series) {
      return (series.name == "rewards" && group.hasAttribute(kNoRewards)) ||
             ((series.name == "terminations" || series.name == "truncations") &&
              group.hasAttribute(kNoEnding));
    });
  }
  return document;
}

// Each episode has a folder of tables, whose last row is padding but for its observation.
Document ReadTables(const fs::path& folder, const DataSource& source) {
  arrow::MemoryPool& pool = NewPool(source);
  Document document;
  double bytes = 0;
  for (const fs::path& episode : SortedEntries(folder)) {
    if (!is_directory(episode)) continue;
    std::vector<std::shared_ptr<arrow::Table>> parts;
    for (const fs::path& path : SortedEntries(episode)) {
      if (path.extension() == ".json") continue;
      const DataSource file = DataSource::Open(path, source.size_limit);
      parts.push_back(file.extension == ".parquet" ? ReadParquet(file, bytes, document.left_out)
                                                   : ReadArrow(file, pool));
    }
    if (parts.empty()) throw InputError(Formatted("{} has no table.", episode.string()));
    Sheet sheet{.series = SeriesOf(*Checked(arrow::ConcatenateTables(parts))),
                .episode = "episode " + episode.filename().string()};
    for (Series& series : sheet.series) {
      if (!IsObservationName(series.name) && series.rows > 0)
        series = series.Slice(0, series.rows - 1);
    }
    document.sheets.push_back(std::move(sheet));
  }
  return document;
}

void Describe(const Json& metadata, bool hdf5, const DataSource& source, Document& document) {
  for (const std::string role : {"observation", "action"}) {
    if (!metadata.contains(role + "_space")) continue;
    const StoredSpace space(role + "s", metadata.at(role + "_space"), hdf5 ? "_index_" : "");
    for (Sheet& sheet : document.sheets) space.Flatten(sheet, source);
    (role == "action" ? document.actions : document.observations) =
        std::vector<std::string>{role + "s", role + "s/*"};
    if (role == "action") document.action_space = space.AsActions();
    document.ordered = true;
  }
  if (metadata.contains("myna")) ApplyDescription(metadata.at("myna").dump(), document);
  if (const int64_t promised = metadata.value("total_episodes", std::ssize(document.sheets));
      promised != std::ssize(document.sheets))
    document.notes.push_back(
        Formatted("{} should have {} episodes by its metadata.json, but holds {}.",
                  source.path.string(), promised, document.sheets.size()));
}

class Minari final : public Format, public WritableFormat {
 public:
  using Options = NoOptions;

  Minari(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    if (!is_directory(source.path)) return LayoutOf(source) == Hdf5Layout::kMinari;
    return exists(DataFolder(source) / "main_data.hdf5") ||
           exists(source.path / "data/metadata.json") ||
           (exists(source.path / "metadata.json") && exists(source.path / "0/metadata.json"));
  }

  Document Read(const DataSource& source) const override {
    const fs::path folder = DataFolder(source);
    const bool described = exists(folder / "metadata.json");
    const DataSource description =
        described ? DataSource::Open(folder / "metadata.json", source.size_limit) : source;
    Json metadata = Json::object();
    const bool hdf5 = description.Reading([&] {
      if (described) metadata = ParsePythonJson(ReadFile(description.path, size_t{256} << 20));
      return metadata.value("data_format", "hdf5") == "hdf5" || !is_directory(source.path);
    });

    Document document;
    if (hdf5) {
      const DataSource file = is_directory(source.path)
                                  ? DataSource::Open(folder / "main_data.hdf5", source.size_limit)
                                  : source;
      document = file.Reading([&] { return ReadHdf5(file, metadata); });
    } else {
      document = ReadTables(folder, source);
    }
    description.Reading([&] { Describe(metadata, hdf5, source, document); });
    return document;
  }

  std::vector<std::string> Write(const Dataset& data, const fs::path& path) const override {
    return WriteMinari(data, path);
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Minari, "minari", "A Minari dataset's folder, or its HDF5 file.")
