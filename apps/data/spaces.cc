#include "apps/data/spaces.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "apps/data/roles.h"
#include "core/formatted.h"
#include "core/memory.h"

namespace myna {

void EncodeIndices(Dataset& data, const System& system) {
  const int size = system.spaces().observation.size();
  if (data.observation_names.size() != 1 || size == 1) return;
  for (const Trajectory& episode : data.episodes) {
    const auto x = episode.observations.view().array();
    if (!(x >= 0 && x < size && x == x.floor()).all()) return;
  }
  const std::unique_ptr<Batch> batch = system.Start(1);
  batch->Reset(0, Random(0, "starts"));
  const auto seen = batch->observations().array();
  if ((seen == 1).count() != 1 || (seen == 0).count() != size - 1) return;
  RequireMemory(sizeof(double) * static_cast<double>(data.steps()) * size,
                "the one-hot observations");
  for (Trajectory& episode : data.episodes) {
    Table<> rows(episode.observations.rows(), size);
    for (int t = 0; t < rows.rows(); ++t) rows[t][static_cast<int>(episode.observations[t][0])] = 1;
    episode.observations = std::move(rows);
  }
  const std::string name = data.observation_names[0];
  data.observation_names.clear();
  for (int j = 0; j < size; ++j) data.observation_names.push_back(Formatted("{}[{}]", name, j));
  data.notes.push_back(
      Formatted("Column {} was taken as an index from 0, and made one-hot as {} has it.", name,
                system.label()));
}

void RequireSizes(const Dataset& data, const System& system, const DataOptions& options) {
  const auto require = [&](const std::vector<std::string>& names, int size, std::string_view noun) {
    if (std::ssize(names) == size) return;
    throw InputError(Formatted(
        "{0} has {1} {2} columns ({3}), but {4} has {5}. Choose them with demonstrations.{2}s.",
        options.path.items[0].string(), names.size(), noun, ListOf(names), system.label(), size));
  };
  require(data.observation_names, system.spaces().observation.size(), "observation");
  if (!data.action_names.empty())
    require(data.action_names, system.spaces().action.size(), "action");
  if (options.choices || options.action_low || options.action_high)
    throw InputError(
        Formatted("{} fixes the actions' choices and limits. Leave them out of [demonstrations].",
                  system.label()));
}

Space ActionSpace(Dataset& data, const DataOptions& options) {
  constexpr double kMostGuessed = 32;
  const int size = static_cast<int>(data.action_names.size());
  double top = 0;
  bool indices = size == 1;
  std::set<double> seen;
  for (const Trajectory& episode : data.episodes) {
    for (const double action : indices ? episode.actions.values() : std::span<const double>()) {
      indices = indices && action >= 0 && action == std::floor(action);
      top = std::max(top, action);
      if (indices && action < kMostGuessed) seen.insert(action);
    }
  }

  const bool limited = options.action_low || options.action_high;
  int choices = 0;
  if (options.choices) {
    choices = *options.choices;
  } else if (data.action_space && !data.action_space->discrete) {
    if (data.action_space->size() == size && !limited && !options.scaled())
      return *data.action_space;
  } else if (data.action_space && !limited && !options.scaled()) {
    choices = data.action_space->outputs();
  } else if (indices && top > 0 && top < kMostGuessed && !limited &&
             top <= 2.0 * static_cast<double>(seen.size())) {  // Not 0, 5 and 10, say.
    choices = static_cast<int>(top) + 1;
    data.notes.push_back(
        Formatted("Every action is a whole number, so they were taken as {} choices, from 0. Set "
                  "demonstrations.choices to another number, or to 0 for real actions.",
                  choices));
  }
  if (choices > 0 && (!indices || top >= choices || limited))
    throw InputError(
        Formatted("With {} choices, the actions must be one column of whole numbers from 0 to "
                  "{}, with no other limits.",
                  choices, choices - 1));
  if (choices > 0) return Space::Discrete(choices);

  const Space free = Space::Unbounded(size);
  const std::vector<double> low =
      options.action_low ? options.action_low->For(size, "action_low") : free.low;
  const std::vector<double> high =
      options.action_high ? options.action_high->For(size, "action_high") : free.high;
  if ((View(low).array() > View(high).array()).any())
    throw InputError("demonstrations.action_low must not be above demonstrations.action_high.");
  return Space::Box(low, high);
}

}  // namespace myna
