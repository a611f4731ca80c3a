#include "apps/runner/tally.h"

#include <algorithm>

#include "core/expert.h"
#include "core/known_goal.h"
#include "core/state_limits.h"

namespace myna {
namespace {

bool BlewUp(const Trajectory& episode) {
  const int end = static_cast<int>(episode.observations.rows()) - 1;
  const VectorView first = episode.observations[0];
  Eigen::ArrayXd reach = Eigen::ArrayXd::Zero(first.size());
  for (int t = 1; t <= std::min(end, 10); ++t)
    reach = reach.max((episode.observations[t] - first).array().abs());
  const Eigen::ArrayXd last = (episode.observations[end] - first).array().abs();
  // Drifting at the first pace for the whole episode is no blow-up.
  return episode.diverged() || (reach > 0 && last > std::max(1000, episode.steps()) * reach).any();
}

}  // namespace

Tallier::Tallier(const Context& context) {
  if (dynamic_cast<const StateLimits*>(context.system) == nullptr &&
      dynamic_cast<const StateLimits*>(context.expert) == nullptr)
    return;
  state_ = context.system->Bind("state", context);
  if (const auto* known = dynamic_cast<const KnownGoal*>(context.system))
    goal_ = known->goal_state();
  if (Space limits = StateLimitsOf(context, state_.size); limits.bounded())
    limits_ = std::move(limits);
}

void Tally::Add(const Trajectory& episode, int steps) {
  blew_up = blew_up || BlewUp(episode);
  terminated += episode.ending == Ending::kTerminated ? 1 : 0;
  diverged += episode.diverged() ? 1 : 0;
  truncated += episode.ending != Ending::kTerminated && !episode.diverged() ? 1 : 0;
  for (int t = 0; t < std::min(steps, episode.steps()); ++t) {
    early_rewards += episode.rewards[t];
    ++early_steps;
    best_reward = std::max(best_reward, episode.rewards[t]);
  }
}

void Tallier::Add(const std::vector<Trajectory>& episodes,
                  const std::vector<Trajectory>& references, int early_steps, Tally& tally) const {
  for (size_t i = 0; i < episodes.size(); ++i) {
    const Trajectory& episode = episodes[i];
    tally.Add(episode, early_steps);
    if (!limits_) continue;
    const Trajectory& reference = references.empty() ? episode : references[i];
    const VectorView goal =
        goal_.empty() ? state_(reference.state(reference.steps())) : View(goal_);
    double excess = 0;
    for (int t = 1; t <= episode.steps(); ++t)
      excess = std::max(
          excess, Excess(*limits_, state_(episode.states[t]), goal, state_(episode.states[0])));
    tally.violating += excess > kLimitTolerance ? 1 : 0;
    tally.worst_excess = std::max(tally.worst_excess, excess);
  }
}

}  // namespace myna
