#include "plugins/formats/minari/writer.h"

#include <hdf5.h>
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <highfive/H5File.hpp>
#include <nlohmann/json.hpp>
#include <regex>

#include "core/error.h"
#include "core/files.h"
#include "core/formatted.h"
#include "plugins/common/storage/description.h"

namespace myna {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* kNamespaceFile = "namespace_metadata.json";

// A space is JSON in Python's dialect, which has a bare Infinity.
std::string Describe(const Space& space) {
  if (space.discrete)
    return Json{{"type", "Discrete"}, {"dtype", "int64"}, {"start", 0}, {"n", space.outputs()}}
        .dump();
  const auto list = [](const std::vector<double>& bounds) {
    std::string text;
    for (const double bound : bounds)
      text += (text.empty() ? "" : ", ") + (std::isfinite(bound) ? Json(bound).dump()
                                            : bound > 0          ? "Infinity"
                                                                 : "-Infinity");
    return text;
  };
  return Formatted(
      R"({{"type": "Box", "dtype": "float64", "shape": [{}], "low": [{}], "high": [{}]}})",
      space.size(), list(space.low), list(space.high));
}

void WriteEpisode(const Dataset& data, int64_t id, HighFive::File& file) {
  const Trajectory& episode = data.episodes[id];
  HighFive::Group group = file.createGroup(Formatted("episode_{}", id));
  group.createAttribute("id", id);
  group.createAttribute("total_steps", int64_t{episode.steps()});
  const auto write = [&](const std::string& name, const Table<>& table) {
    group
        .createDataSet<double>(name, HighFive::DataSpace({static_cast<size_t>(table.rows()),
                                                          static_cast<size_t>(table.columns())}))
        .write_raw(table.values().data());
  };

  Table<> observations = episode.observations;
  if (!episode.has_last_observation()) {
    observations.Append(episode.observations[episode.steps() - 1]);
    group.createAttribute(kNoLastObservation, 1);
  }
  write("observations", observations);
  if (data.action_space->discrete) {
    group.createDataSet("actions", std::vector<int64_t>(episode.actions.values().begin(),
                                                        episode.actions.values().end()));
  } else {
    write("actions", episode.actions);
  }
  group.createDataSet("rewards", episode.rewards);
  if (!data.rewarded) group.createAttribute(kNoRewards, 1);
  if (episode.ending == Ending::kRunning) group.createAttribute(kNoEnding, 1);
  for (const bool terminated : {true, false}) {
    std::vector<bool> flags(episode.steps());
    flags.back() = terminated == (episode.ending == Ending::kTerminated);
    group.createDataSet(terminated ? "terminations" : "truncations", flags);
  }
}

// HDF5 crashes on closing a file that has filled the disk, so it writes to memory.
std::string Image(const Dataset& data) {
  struct InMemory {
    void apply(hid_t list) const {
      H5Pset_fapl_core(list, /*increment=*/1 << 16, /*backing_store=*/false);
    }
  };
  HighFive::FileAccessProps access;
  access.add(InMemory());
  HighFive::File file("in memory", HighFive::File::Truncate, access);
  for (int64_t e = 0; e < std::ssize(data.episodes); ++e) WriteEpisode(data, e, file);
  file.flush();
  std::string image(H5Fget_file_image(file.getId(), nullptr, 0), '\0');
  if (H5Fget_file_image(file.getId(), image.data(), image.size()) < 0)
    throw std::runtime_error("HDF5 could not lay out the file.");
  return image;
}

fs::path Store() {
  const char* chosen = std::getenv("MINARI_DATASETS_PATH");
  const char* home = std::getenv("HOME");
  return fs::weakly_canonical(chosen != nullptr
                                  ? fs::absolute(fs::path(chosen) / ".")
                                  : fs::path(home != nullptr ? home : "/") / ".minari/datasets");
}

// Returns the id by which Minari knows a dataset at `target`: its path from the store, or else from
// the outermost of the namespaces around it.
std::string Enroll(const fs::path& target, std::vector<std::string>& notes) {
  fs::path id = target.lexically_relative(Store());
  const bool stored = *id.begin() != "..";
  if (!stored) {
    id = target.filename();
    for (fs::path up = target.parent_path(); up.has_filename() && exists(up / kNamespaceFile);
         up = up.parent_path())
      id = up.filename() / id;
  }
  if (std::regex_match(id.string(), std::regex(R"(([-\w][-\w/]*[-\w]/)?[-\w]+-v\d+)"))) {
    for (fs::path space = id.parent_path(); stored && !space.empty(); space = space.parent_path()) {
      if (!exists(Store() / space / kNamespaceFile))
        ReplaceFile(Store() / space / kNamespaceFile, "{}");
    }
    return id;
  }
  std::string name = std::regex_replace(target.filename().string(), std::regex(R"([^-\w])"), "_");
  if (!std::regex_search(name, std::regex(R"(.-v\d+$)"))) name += "-v0";
  // One such name keeps Minari from listing any dataset.
  if (stored)
    throw InputError(Formatted(
        "{} is in Minari's store, where a dataset's path must be NAME-vN or NAMESPACE/NAME-vN, in "
        "letters, digits, - and _. Call it {}.",
        target.string(), name));
  notes.push_back(Formatted("To put it in Minari's store, call its folder {}.", name));
  return name;
}

}  // namespace

std::vector<std::string> WriteMinari(const Dataset& data, const std::filesystem::path& folder) {
  if (!data.action_space)
    throw InputError(
        "A Minari dataset must have actions, but these data have none. Write CSV or npz.");
  std::vector<std::string> notes;
  const std::string id = Enroll(folder.parent_path().parent_path() / folder.filename(), notes);
  create_directories(folder / "data");
  ReplaceFile(folder / "data/main_data.hdf5", Image(data));

  const auto bytes = static_cast<double>(file_size(folder / "data/main_data.hdf5"));
  const Json metadata = {
      {"total_episodes", data.episodes.size()},
      {"total_steps", data.steps()},
      {"data_format", "hdf5"},
      {"observation_space",
       Describe(Space::Unbounded(static_cast<int>(data.observation_names.size())))},
      {"action_space", Describe(*data.action_space)},
      {"dataset_id", id},
      {"dataset_size", std::round(bytes / 1e5) / 10},  // In megabytes.
      {"minari_version", "0.5.0"},
      {"myna", Json::parse(DescriptionOf(data))}};
  ReplaceFile(folder / "data/metadata.json", metadata.dump());

  if (!std::ranges::all_of(data.episodes, &Trajectory::has_last_observation))
    notes.emplace_back(
        "Minari needs each episode's last observation. Where the data have none, the one before it "
        "is repeated.");
  if (!data.rewarded)
    notes.emplace_back("Minari needs rewards. The data have none, so they are zeros.");
  if (std::ranges::count(data.episodes, Ending::kRunning, &Trajectory::ending) > 0)
    notes.emplace_back(
        "Where the data do not say how an episode ended, it is marked as truncated.");
  return notes;
}

}  // namespace myna
