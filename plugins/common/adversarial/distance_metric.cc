#include "plugins/common/adversarial/distance_metric.h"

#include <algorithm>
#include <cmath>

#include "core/demonstrations.h"
#include "core/registry.h"
#include "plugins/common/nn/column_scales.h"

namespace myna {

DistanceMetric::DistanceMetric(Options& options, const Context& context) : context_(context) {
  context.RequireSystem();
  // Its features are not those that the policy was trained against.
  context_.seed = static_cast<int64_t>(Random(context.seed, "distance").Bits() >> 1);
  context.registry->MakeNested<Reward>(options.reward, "fourier", context_);
  options_ = options;
}

const Origin& DistanceMetric::SharedOrigin() const {
  if (origin_) return *origin_;
  if (context_.demonstrations != nullptr) {
    Demonstrations& data = *context_.demonstrations;
    return origin_.emplace(nn::ChooseOrigin(
        data.episodes().empty() ? data.held_out() : data.episodes(), *context_.spaces));
  }
  return origin_.emplace(nn::ChooseOrigin(Rollout(*context_.system, {.expert = context_.expert},
                                                  {.stream = Random(0, "origin"), .count = 3}),
                                          *context_.spaces));
}

VisitTable DistanceMetric::VisitsOf(std::span<const Trajectory> episodes) const {
  VisitTable table(*context_.spaces, SharedOrigin());
  table.Add(episodes);
  return table;
}

std::optional<VisitTable> DistanceMetric::Play(const Driver& driver,
                                               const Episodes& episodes) const {
  VisitTable table(*context_.spaces, SharedOrigin());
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
