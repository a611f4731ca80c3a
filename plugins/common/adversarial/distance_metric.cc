#include "plugins/common/adversarial/distance_metric.h"

#include <algorithm>
#include <cmath>

#include "core/registry.h"

namespace myna {

DistanceMetric::DistanceMetric(Options& options, const Context& context) : context_(context) {
  context.RequireSystem();
  // Its features are not those that the policy was trained against.
  context_.seed = static_cast<int64_t>(Random(context.seed, "distance").Bits() >> 1);
  context.registry->MakeNested<Reward>(options.reward, "fourier", context_);
  options_ = options;
}

VisitTable DistanceMetric::VisitsOf(std::span<const Trajectory> episodes) const {
  VisitTable table(*context_.spaces);
  table.Add(episodes);
  return table;
}

std::optional<VisitTable> DistanceMetric::Play(const Driver& driver,
                                               const Episodes& episodes) const {
  VisitTable table(*context_.spaces);
  for (const Episodes& block : Blocks(*context_.system, episodes)) {
    const std::vector<Trajectory> played = Rollout(*context_.system, driver, block);
    if (std::ranges::any_of(played, &Trajectory::diverged)) return std::nullopt;
    table.Add(played);
  }
  return table;
}

std::unique_ptr<Reward> DistanceMetric::ClassFor(const VisitTable& reference) const {
  auto reward = context_.registry->Make<Reward>(options_.reward, context_);
  reward->Prepare(reference.visits());
  return reward;
}

Config DistanceMetric::Diverged() {
  return Config::Entries{{"value", double{INFINITY}}, {"note", "An episode diverged."}};
}

}  // namespace myna
