#include "plugins/common/storage/stacks/stacks.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "core/formatted.h"

namespace myna {
namespace {

const ShapedArray* Find(const std::vector<ShapedArray>& arrays,
                        const std::set<std::string>& names) {
  const auto found = std::ranges::find_if(
      arrays, [&](const ShapedArray& array) { return names.contains(array.name); });
  return found != arrays.end() ? &*found : nullptr;
}

const ShapedArray* MainObservations(const std::vector<ShapedArray>& arrays) {
  return Find(arrays, {"obs", "observation", "observations"});
}

// Returns no axes if nothing is named like observations.
std::vector<int64_t> ObservedShape(const std::vector<ShapedArray>& arrays) {
  if (const ShapedArray* main = MainObservations(arrays); main != nullptr) return main->shape;
  const auto first = std::ranges::find_if(arrays, [](const ShapedArray& array) {
    return IsObservationName(array.name) || array.name == "state" || array.name == "states";
  });
  return first != arrays.end() ? first->shape : std::vector<int64_t>();
}

bool HasRepeats(const ShapedArray& array, const DataSource& source) {
  const Series ids = array.series(1);
  source.RequireWithinLimit(sizeof(double) * static_cast<double>(ids.rows));
  if (ids.labels) {
    const std::vector<std::string> labels = ids.labels();
    return std::ranges::adjacent_find(labels) != labels.end();
  }
  Table<> numbers(ids.rows, 1);
  ids.read(0, numbers.span());
  return std::ranges::adjacent_find(numbers.values()) != numbers.values().end();
}

/// The rows on each side of an episode that are not its steps.
struct Padding {
  int64_t before = 0;
  int64_t after = 0;
};

// Returns how many of each episode's `steps` come after its listed length.
std::vector<Padding> PaddingOf(const ShapedArray& listed, int64_t episodes, int64_t steps,
                               const DataSource& source) {
  const Series series = listed.series(1);
  if (series.rows != episodes || series.width != 1)
    throw source.Error(
        Formatted("has {} episodes, but {} has not one number for each.", episodes, listed.name));
  Table<> lengths(episodes, 1);
  series.read(0, lengths.span());
  std::vector<Padding> padding;
  for (const double length : lengths.values()) {
    if (length < 1 || length > static_cast<double>(steps) || length != std::floor(length))
      throw source.Error(Formatted("has {} of {} for episode {}, which must be from 1 to {}.",
                                   listed.name, length, padding.size(), steps));
    padding.push_back({.after = steps - static_cast<int64_t>(length)});
  }
  return padding;
}

// Returns the zeros around each episode's ones, or nothing if the array is no such mask.
std::optional<std::vector<Padding>> MaskedPadding(const ShapedArray& mask,
                                                  const DataSource& source) {
  const Series series = mask.series(2);
  if (series.width != 1) return std::nullopt;
  source.RequireWithinLimit(sizeof(double) * static_cast<double>(series.rows));
  Table<> flags(series.rows, 1);
  series.read(0, flags.span());
  std::vector<Padding> padding;
  for (int64_t e = 0; e < mask.shape[0]; ++e) {
    const auto row = flags.values().subspan(e * mask.shape[1], mask.shape[1]);
    const auto first = std::ranges::find(row, 1);
    const auto end = std::find_if(first, row.end(), [](double flag) { return flag != 1; });
    padding.push_back({.before = first - row.begin(), .after = row.end() - end});
    if (std::ranges::count(row, 0) != padding.back().before + padding.back().after)
      return std::nullopt;
  }
  return padding;
}

}  // namespace

bool IsStacked(const std::vector<ShapedArray>& arrays, std::string_view format,
               const DataSource& source) {
  const std::vector<int64_t> seen = ObservedShape(arrays);
  if (seen.size() != 3 || seen[1] == 1) return false;
  if (const ShapedArray* ids = Find(arrays, {"episode", "episode_index", "episode_id"});
      ids != nullptr && ids->shape.size() == 1 && HasRepeats(*ids, source))
    return false;
  static const std::set<std::string> kOutcomes{"rewards", "dones", "terminals", "episode_starts"};
  static const std::set<std::string> kOthers{"reward",    "rews",     "done",   "terminated",
                                             "truncated", "timeouts", "episode"};
  bool certain = false;
  bool real_actions = false;
  for (const auto& [name, shape, real, series] : arrays) {
    const bool fits = shape.size() > 1 && (shape[1] == seen[1] || shape[1] + 1 == seen[1]);
    if (!fits && (IsActionName(name) || kOutcomes.contains(name))) return false;
    if (IsActionName(name) && shape.size() == 2) {
      real_actions = real;
    } else if (IsActionName(name) || kOutcomes.contains(name) || kOthers.contains(name)) {
      certain = certain || fits;
    }
  }
  constexpr int64_t kLongestHistory = 16;
  if (certain || !real_actions || seen[1] > kLongestHistory || seen[0] <= seen[1]) return true;
  throw source.Error(Formatted(
      "has observations of {0} by {1} by {2}, which may be {0} episodes or {0} steps. Set "
      "demonstrations.format = {{ name = \"{3}\", stacked = true }} for episodes, or false for "
      "steps.",
      seen[0], seen[1], seen[2], format));
}

void AddStackedEpisodes(const std::vector<ShapedArray>& arrays, const DataSource& source,
                        Document& document) {
  std::vector<int64_t> seen = ObservedShape(arrays);
  if (seen.empty() && !arrays.empty())
    seen = std::ranges::max_element(arrays, {}, [](const ShapedArray& array) {
             return array.shape.size();
           })->shape;
  if (seen.size() < 2)
    throw source.Error("has no observations of episodes by steps, so it cannot be stacked.");
  const int64_t episodes = seen[0];
  constexpr double kSheetBytes = 800;
  source.RequireWithinLimit(kSheetBytes * static_cast<double>(episodes));
  const auto stacked = [&](const ShapedArray& array) {
    return array.shape.size() > 1 && array.shape[0] == episodes;
  };
  const bool last_observation = std::ranges::any_of(arrays, [&](const ShapedArray& array) {
    return stacked(array) && IsActionName(array.name) && array.shape[1] + 1 == seen[1];
  });
  const int64_t steps = seen[1] - (last_observation ? 1 : 0);
  const ShapedArray* lengths =
      Find(arrays, {"episode_lengths", "traj_lengths", "ep_lengths", "lengths"});
  if (lengths != nullptr && stacked(*lengths) && lengths->shape[1] > 1) lengths = nullptr;
  std::vector<Padding> padding = lengths != nullptr ? PaddingOf(*lengths, episodes, steps, source)
                                                    : std::vector<Padding>(episodes);
  // Not `masks`, which as a rule is 1 - done.
  const ShapedArray* mask = Find(arrays, {"mask", "valid", "valid_mask", "attention_mask"});
  if (lengths == nullptr && mask != nullptr && stacked(*mask) &&
      (mask->shape[1] == steps || mask->shape[1] == seen[1])) {
    if (auto masked = MaskedPadding(*mask, source)) {
      padding = std::move(*masked);
      lengths = mask;
    } else {
      document.notes.push_back(
          Formatted("In {}, {} is not one run of ones in each episode, so no step was cut by it.",
                    source.path.string(), mask->name));
    }
  }
  document.notes.push_back(
      Formatted("The arrays were taken as {} episodes by {} steps{}.", episodes, seen[1],
                lengths != nullptr ? ", each cut to its " + lengths->name : ""));
  for (int64_t e = 0; e < episodes; ++e)
    document.sheets.push_back({.series = {}, .episode = Formatted("episode {}", e)});
  const ShapedArray* main = MainObservations(arrays);
  for (const ShapedArray& array : arrays) {
    if (&array == lengths) continue;
    if (!stacked(array)) {
      document.left_out.push_back(array.name);
      continue;
    }
    Series all = array.series(2);
    all.image = all.image && &array != main;  // There is nothing else to observe.
    const int64_t rows = array.shape[1];
    for (int64_t e = 0; e < episodes; ++e)
      document.sheets[e].series.push_back(
          all.Slice((e * rows) + std::min(padding[e].before, rows),
                    std::max<int64_t>(rows - padding[e].before - padding[e].after, 0)));
  }
  for (int64_t e = 0; e < episodes; ++e) {
    if (padding[e].before + padding[e].after < std::max<int64_t>(steps, 1)) continue;
    document.left_out.push_back(document.sheets[e].episode + " (all masked)");
    document.sheets[e].episode.clear();
  }
  std::erase_if(document.sheets, [](const Sheet& sheet) { return sheet.episode.empty(); });
}

}  // namespace myna
