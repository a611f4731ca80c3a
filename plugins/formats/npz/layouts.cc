#include "plugins/formats/npz/layouts.h"

#include <algorithm>
#include <set>

#include "core/formatted.h"
#include "plugins/common/storage/stacks/stacks.h"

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

  std::vector<ShapedArray> shaped;
  for (const auto& entry : arrays)
    shaped.push_back({.name = entry.first,
                      .shape = entry.second.shape(),
                      .real = entry.second.type().name()[1] == 'f',
                      .series = [&entry](size_t row_axes) {
                        return entry.second.ToSeries(entry.first, row_axes);
                      }});
  if (stacked ? *stacked : IsStacked(shaped, "npz", source)) {
    AddStackedEpisodes(shaped, source, document);
    return document;
  }
  Sheet& sheet = document.sheets.emplace_back();
  for (const auto& [name, array] : arrays) {
    Series& series = sheet.series.emplace_back(array.ToSeries(name));
    // There is nothing else to observe.
    series.image = series.image && !kObservations.contains(name);
  }
  return document;
}

}  // namespace myna
