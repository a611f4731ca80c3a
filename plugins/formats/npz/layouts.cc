#include "plugins/formats/npz/layouts.h"

#include <algorithm>
#include <set>

#include "core/formatted.h"

namespace myna {
namespace {

const NumpyArray* Find(const NamedArrays& arrays, const std::set<std::string>& names) {
  const auto found =
      std::ranges::find_if(arrays, [&](const auto& entry) { return names.contains(entry.first); });
  return found != arrays.end() ? &found->second : nullptr;
}

/// The imitation library's: `indices` says where the actions split, and each episode has one more
/// observation. Its `terminal` is left out, because it is true of time-outs too.
std::vector<Sheet> SplitAtIndices(const NamedArrays& arrays, const DataSource& source) {
  Series observations = Find(arrays, {"obs"})->ToSeries("obs");
  observations.image = false;
  const Series actions = Find(arrays, {"acts"})->ToSeries("acts");
  const Series indices = Find(arrays, {"indices"})->ToSeries("indices");
  if (observations.rows != actions.rows + indices.rows + 1 || indices.width != 1) {
    throw source.Error(Formatted(
        "has {} actions in {} episodes, so it should have {} observations, but has {}.",
        actions.rows, indices.rows + 1, actions.rows + indices.rows + 1, observations.rows));
  }
  source.RequireWithinLimit(sizeof(double) * static_cast<double>(observations.rows) *
                            observations.width);
  std::optional<Series> rewards;
  if (const NumpyArray* stored = Find(arrays, {"rews"}); stored != nullptr) {
    rewards = stored->ToSeries("rews");
    if (rewards->rows != actions.rows)
      throw source.Error(Formatted("has {} actions, but {} rewards.", actions.rows, rewards->rows));
  }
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

bool HasRepeats(const NumpyArray& array, const DataSource& source) {
  const Series ids = array.ToSeries("episode");
  source.RequireWithinLimit(sizeof(double) * static_cast<double>(ids.rows));
  if (ids.labels) {
    const std::vector<std::string> labels = ids.labels();
    return std::ranges::adjacent_find(labels) != labels.end();
  }
  Table<> numbers(ids.rows, 1);
  ids.read(0, numbers.span());
  return std::ranges::adjacent_find(numbers.values()) != numbers.values().end();
}

// Observations of three axes are episodes by steps by columns, or else a matrix for each step. The
// arrays beside them tell which.
bool IsStacked(const NamedArrays& arrays, const std::vector<int64_t>& seen,
               const DataSource& source) {
  if (seen.size() != 3 || seen[1] == 1) return false;
  if (const NumpyArray* ids = Find(arrays, {"episode", "episode_index", "episode_id"});
      ids != nullptr && ids->shape().size() == 1 && HasRepeats(*ids, source))
    return false;
  static const std::set<std::string> kOutcomes{"rewards", "dones", "terminals", "episode_starts"};
  static const std::set<std::string> kOthers{"reward",    "rews",     "done",   "terminated",
                                             "truncated", "timeouts", "episode"};
  bool certain = false;
  bool real_actions = false;
  for (const auto& [name, array] : arrays) {
    const std::vector<int64_t>& shape = array.shape();
    const bool fits = shape.size() > 1 && (shape[1] == seen[1] || shape[1] + 1 == seen[1]);
    if (!fits && (IsActionName(name) || kOutcomes.contains(name))) return false;
    if (IsActionName(name) && shape.size() == 2) {
      real_actions = array.type().name()[1] == 'f';
    } else if (IsActionName(name) || kOutcomes.contains(name) || kOthers.contains(name)) {
      certain = certain || fits;
    }
  }
  constexpr int64_t kLongestHistory = 16;
  if (certain || !real_actions || seen[1] > kLongestHistory || seen[0] <= seen[1]) return true;
  throw source.Error(Formatted(
      "has observations of {0} by {1} by {2}, which may be {0} episodes or {0} steps. Set "
      "demonstrations.format = {{ name = \"npz\", stacked = true }} for episodes, or false for "
      "steps.",
      seen[0], seen[1], seen[2]));
}

}  // namespace

Document DocumentOf(NamedArrays arrays, std::optional<bool> stacked, const DataSource& source) {
  static const std::set<std::string> kObservations{"obs", "observation", "observations"};
  static const std::set<std::string> kActions{"act", "acts", "action", "actions"};
  Document document;
  std::erase_if(arrays, [&](const auto& entry) {
    const auto& [name, array] = entry;
    const bool essential = kObservations.contains(name) || kActions.contains(name);
    if (essential && !array.type().numeric())
      throw source.Error(Formatted(
          "has {} of the type {}, and not plain numbers. Myna never opens pickled objects.", name,
          array.type().name()));
    // Strings may mark episodes.
    const bool usable =
        !array.shape().empty() &&
        (array.type().numeric() ||
         (array.type().size() > 0 && !IsObservationName(name) && !IsActionName(name)));
    if (!usable) document.left_out.push_back(name);
    return !usable;
  });
  if (Find(arrays, {"obs"}) != nullptr && Find(arrays, {"acts"}) != nullptr &&
      Find(arrays, {"indices"}) != nullptr) {
    document.sheets = SplitAtIndices(arrays, source);
    for (const auto& [name, array] : arrays) {
      if (name != "obs" && name != "acts" && name != "rews" && name != "indices")
        document.left_out.push_back(name);
    }
    return document;
  }

  const auto first = std::ranges::find_if(arrays, [](const auto& entry) {
    return IsObservationName(entry.first) || entry.first == "state" || entry.first == "states";
  });
  const NumpyArray* main = Find(arrays, kObservations);
  if (main == nullptr && first != arrays.end()) main = &first->second;
  const std::vector<int64_t> seen = main != nullptr ? main->shape() : std::vector<int64_t>();
  if (!stacked) stacked = IsStacked(arrays, seen, source);
  if (*stacked && seen.size() < 2)
    throw source.Error("has no observations of episodes by steps, so it cannot be stacked.");
  const int64_t episodes = *stacked ? seen[0] : 1;
  if (*stacked) {
    constexpr double kSheetBytes = 800;
    source.RequireWithinLimit(kSheetBytes * static_cast<double>(episodes));
    document.notes.push_back(
        Formatted("The arrays were taken as {} episodes by {} steps.", episodes, seen[1]));
  }
  document.sheets.resize(episodes);
  for (const auto& [name, array] : arrays) {
    if (*stacked && (array.shape().size() < 2 || array.shape()[0] != episodes)) {
      document.left_out.push_back(name);
      continue;
    }
    Series all = array.ToSeries(name, *stacked ? 2 : 1);
    all.image = all.image && !kObservations.contains(name);  // There is nothing else to observe.
    for (int64_t e = 0; e < episodes; ++e) {
      document.sheets[e].series.push_back(
          all.Slice(e * (all.rows / episodes), all.rows / episodes));
      if (*stacked) document.sheets[e].episode = Formatted("episode {}", e);
    }
  }
  return document;
}

}  // namespace myna
