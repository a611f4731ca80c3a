#include "apps/runner/tally.h"

#include <algorithm>

#include "core/expert.h"
#include "core/state_limits.h"

namespace myna {
namespace {

bool BlewUp(const Trajectory& episode) {
  const VectorView first = episode.observations[0];
  Eigen::ArrayXd reach = Eigen::ArrayXd::Zero(first.size());
  for (int t = 1; t <= std::min(episode.steps(), 10); ++t)
    reach = reach.max((episode.observations[t] - first).array().abs());
  const Eigen::ArrayXd last = (episode.observations[episode.steps()] - first).array().abs();
  // Drifting at the first pace for the whole episode is no blow-up.
  return episode.diverged() || (reach > 0 && last > std::max(1000, episode.steps()) * reach).any();
}

}  // namespace

Tallier::Tallier(const Context& context) {
  if (dynamic_cast<const StateLimits*>(context.system) == nullptr &&
      dynamic_cast<const StateLimits*>(context.expert) == nullptr)
    return;
  state_ = context.system->Bind("state", context);
  const auto batch = context.system->Start(1);
  batch->Reset(0, Random::Silent());
  const VectorView middle = state_(batch->states()[0]);
  middle_.assign(middle.begin(), middle.end());
  if (Space limits = StateLimitsOf(context, state_.size); limits.bounded())
    limits_ = std::move(limits);
}

void Tallier::Add(const std::vector<Trajectory>& episodes, int early_steps, Tally& tally) const {
  for (const Trajectory& episode : episodes) {
    tally.blew_up = tally.blew_up || BlewUp(episode);
    tally.terminated += episode.ending == Ending::kTerminated ? 1 : 0;
    tally.truncated += episode.ending == Ending::kTruncated ? 1 : 0;
    tally.diverged += episode.diverged() ? 1 : 0;
    tally.early_rewards += View(episode.rewards).head(std::min(early_steps, episode.steps())).sum();
    if (!limits_) continue;
    double excess = 0;
    for (int t = 1; t <= episode.steps(); ++t)
      excess = std::max(excess, Excess(*limits_, state_(episode.states[t]), View(middle_)));
    tally.violating += excess > kLimitTolerance ? 1 : 0;
    tally.worst_excess = std::max(tally.worst_excess, excess);
  }
}

}  // namespace myna
