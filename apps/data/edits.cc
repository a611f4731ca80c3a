#include "apps/data/edits.h"

#include <algorithm>

namespace myna {
namespace {

void Reorder(Dataset& data, Table<> Trajectory::* part, std::vector<std::string>& names,
             const std::vector<int>& order) {
  for (Trajectory& episode : data.episodes)
    episode.*part = Table<>((episode.*part).view()(Eigen::placeholders::all, order));
  const std::vector<std::string> old = names;
  std::ranges::transform(order, names.begin(), [&](int j) { return old[j]; });
}

}  // namespace

Trajectory Segment(const Trajectory& episode, int first, int steps) {
  const auto seen = std::min<std::ptrdiff_t>(steps + 1, episode.observations.rows() - first);
  return {.observations = Table<>(episode.observations.view().middleRows(first, seen)),
          .states = {},
          .actions = Table<>(episode.actions.view().middleRows(first, steps)),
          .labels = {},
          .rewards = {episode.rewards.begin() + first, episode.rewards.begin() + first + steps},
          .ending = first + steps == episode.steps() ? episode.ending : Ending::kRunning};
}

Dataset EmptyLike(const Dataset& data) {
  return {.episodes = {},
          .observation_names = data.observation_names,
          .action_names = data.action_names,
          .action_space = data.action_space,
          .notes = {}};
}

void Shift(Dataset& data, int rows) {
  if (rows == 0) return;
  std::erase_if(data.episodes,
                [&](const Trajectory& episode) { return episode.steps() <= std::abs(rows); });
  for (Trajectory& episode : data.episodes) {
    const int steps = episode.steps() - std::abs(rows);
    Table<> observations = Segment(episode, std::max(-rows, 0), steps).observations;
    episode = Segment(episode, std::max(rows, 0), steps);
    episode.observations = std::move(observations);
  }
}

void ScaleActions(Dataset& data, const std::vector<double>& factors) {
  for (Trajectory& episode : data.episodes)
    episode.actions.span().array().rowwise() *= View(factors).transpose().array();
}

void ReorderObservations(Dataset& data, const std::vector<int>& order) {
  Reorder(data, &Trajectory::observations, data.observation_names, order);
}

void ReorderActions(Dataset& data, const std::vector<int>& order) {
  Reorder(data, &Trajectory::actions, data.action_names, order);
}

}  // namespace myna
