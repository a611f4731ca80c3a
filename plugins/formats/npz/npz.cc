#include <algorithm>
#include <map>

#include "core/format.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/formats/npz/zip_file.h"

namespace myna {
namespace {

/// The imitation library's: `indices` says where the actions split, and each episode has one more
/// observation. Its `terminal` is left out, because it is true of time-outs too.
std::vector<Sheet> SplitAtIndices(const std::map<std::string, NumpyArray>& arrays,
                                  const DataSource& source) {
  const Series observations = arrays.at("obs").ToSeries("obs");
  const Series actions = arrays.at("acts").ToSeries("acts");
  const Series indices = arrays.at("indices").ToSeries("indices");
  if (observations.rows != actions.rows + indices.rows + 1 || indices.width != 1) {
    throw source.Error(Formatted(
        "has {} actions in {} episodes, so it should have {} observations, but has {}.",
        actions.rows, indices.rows + 1, actions.rows + indices.rows + 1, observations.rows));
  }
  source.RequireWithinLimit(sizeof(double) * static_cast<double>(observations.rows) *
                            observations.width);
  std::optional<Series> rewards;
  if (arrays.contains("rews") && arrays.at("rews").shape() == std::vector{actions.rows} &&
      arrays.at("rews").numeric())
    rewards = arrays.at("rews").ToSeries("rews");
  std::vector<double> ends(indices.rows + 1, static_cast<double>(actions.rows));
  indices.read(0, {ends.data(), indices.rows, 1});

  std::vector<Sheet> sheets;
  int64_t first = 0;
  for (int64_t e = 0; e < std::ssize(ends); ++e) {
    const bool rises = ends[e] > static_cast<double>(first) && ends[e] <= ends.back();
    if (!rises) throw source.Error(Formatted("has indices that do not rise, at row {}.", e));
    const int64_t steps = static_cast<int64_t>(ends[e]) - first;
    sheets.push_back(
        {.series = {observations.Slice(first + e, steps + 1), actions.Slice(first, steps)},
         .episode = Formatted("episode {}", e)});
    if (rewards) sheets.back().series.push_back(rewards->Slice(first, steps));
    first += steps;
  }
  return sheets;
}

class Npz final : public Format, public WritableFormat {
 public:
  using Options = NoOptions;

  Npz(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return source.head.starts_with("PK") &&
           (source.extension == ".npz" || source.head.find(".npy") != std::string::npos);
  }

  Document Read(const DataSource& source) const override {
    std::map<std::string, NumpyArray> arrays = ReadNpz(source.path);
    for (const char* name : {"obs", "observations", "acts", "actions"}) {
      const auto found = arrays.find(name);
      if (found == arrays.end() || found->second.numeric()) continue;
      throw source.Error(Formatted(
          "has {} of the type {}, and not plain numbers. Myna never opens pickled objects.", name,
          found->second.type()));
    }
    std::erase_if(arrays, [](const auto& entry) {
      return !entry.second.numeric() || entry.second.shape().empty();
    });
    if (arrays.contains("obs") && arrays.contains("acts") && arrays.contains("indices"))
      return {.sheets = SplitAtIndices(arrays, source)};

    // Arrays of episodes by steps by columns make a sheet for each episode. Observations of three
    // axes are only that if the arrays beside them have the same first two.
    const auto seen = arrays.contains("obs") ? arrays.find("obs") : arrays.find("observations");
    const bool stacked =
        seen != arrays.end() && seen->second.shape().size() == 3 && seen->second.shape()[1] > 1 &&
        std::ranges::all_of(
            std::array{"acts", "actions", "rewards", "dones", "terminals", "episode_starts"},
            [&](const char* name) {
              if (!arrays.contains(name)) return true;
              const std::vector<int64_t>& shape = arrays.at(name).shape();
              return shape.size() > 1 && (shape[1] == seen->second.shape()[1] ||
                                          shape[1] + 1 == seen->second.shape()[1]);
            });
    const int64_t episodes = stacked ? seen->second.shape()[0] : 1;
    if (stacked)
      source.RequireWithinLimit(sizeof(double) * static_cast<double>(episodes) *
                                static_cast<double>(std::max<int64_t>(
                                    seen->second.shape()[1] * seen->second.shape()[2], 100)));
    Document document{.sheets = std::vector<Sheet>(episodes)};
    if (stacked)
      document.notes.push_back(Formatted("The arrays were taken as {} episodes by {} steps.",
                                         episodes, seen->second.shape()[1]));
    for (const auto& [name, array] : arrays) {
      if (stacked && (array.shape().size() < 2 || array.shape()[0] != episodes)) continue;
      const Series all = array.ToSeries(name, stacked ? 2 : 1);
      for (int64_t e = 0; e < episodes; ++e) {
        document.sheets[e].series.push_back(
            all.Slice(e * (all.rows / episodes), all.rows / episodes));
        if (stacked) document.sheets[e].episode = Formatted("episode {}", e);
      }
    }
    return document;
  }

  // D4RL's names, and Stable Baselines' starts for episodes whose ending is not known.
  std::vector<std::string> Write(const Dataset& data,
                                 const std::filesystem::path& path) const override {
    const int64_t steps = data.steps();
    const auto gather = [&](const auto& part) {
      std::vector<std::remove_cvref_t<decltype(*part(data.episodes[0]).begin())>> all;
      for (const Trajectory& episode : data.episodes)
        std::ranges::copy(part(episode), std::back_inserter(all));
      return std::string(reinterpret_cast<const char*>(all.data()), all.size() * sizeof all[0]);
    };
    const auto flag = [&](bool at_start, std::optional<Ending> only) {
      return NumpyFile("|b1", {steps}, gather([&](const Trajectory& episode) {
                         std::string flags(episode.steps(), '\0');
                         (at_start ? flags.front() : flags.back()) =
                             static_cast<char>(only.value_or(episode.ending) == episode.ending);
                         return flags;
                       }));
    };
    const auto observations = [&](int first) {
      const int64_t size = std::ssize(data.observation_names);
      return NumpyFile("<f8", {steps, size}, gather([&](const Trajectory& episode) {
                         return episode.observations.values().subspan(first * size,
                                                                      episode.steps() * size);
                       }));
    };

    std::map<std::string, std::string> files{{"observations", observations(0)},
                                             {"episode_starts", flag(true, {})}};
    if (data.action_space && data.action_space->discrete) {
      files["actions"] = NumpyFile("<i8", {steps}, gather([](const Trajectory& episode) {
                                     return std::vector<int64_t>(episode.actions.values().begin(),
                                                                 episode.actions.values().end());
                                   }));
    } else if (data.action_space) {
      files["actions"] =
          NumpyFile("<f8", {steps, data.action_space->size()},
                    gather([](const Trajectory& episode) { return episode.actions.values(); }));
    }
    if (data.rewarded)
      files["rewards"] = NumpyFile(
          "<f8", {steps}, gather([](const Trajectory& episode) { return episode.rewards; }));
    if (std::ranges::count(data.episodes, Ending::kRunning, &Trajectory::ending) == 0) {
      files["terminals"] = flag(false, Ending::kTerminated);
      files["timeouts"] = flag(false, Ending::kTruncated);
    }
    const auto complete = std::ranges::count_if(data.episodes, &Trajectory::has_last_observation);
    if (complete == std::ssize(data.episodes)) files["next_observations"] = observations(1);
    WriteNpz(path, files);
    if (complete == 0 || files.contains("next_observations")) return {};
    return {"Only some episodes have a last observation, so none was written."};
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Npz, "npz",
            "NumPy's archives, as Stable Baselines, imitation and D4RL lay them out.")
