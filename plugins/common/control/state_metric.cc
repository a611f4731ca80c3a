#include "plugins/common/control/state_metric.h"

#include <algorithm>

#include "plugins/common/control/start_region.h"

namespace myna {
namespace {

// A coordinate that always starts the same is measured by how far the expert takes it. If there is
// nothing to measure it by, it is left out.
std::vector<double> Weights(const Context& context, const Columns& field) {
  const StartRegion region = MeasureStarts(*context.system, field);
  std::vector<double> weights = region.spreads;
  if (context.expert != nullptr && std::ranges::count(weights, 0.0) > 0) {
    Table<> visited(0, field.size);
    for (const Trajectory& episode : Rollout(*context.system, {.expert = context.expert},
                                             {.stream = Random(0, "sizes"), .count = 4})) {
      for (int t = 0; t <= episode.steps(); ++t) visited.Append(field(episode.states[t]));
    }
    const std::vector<double> travels = SpreadsAbout(visited.view(), View(region.middle));
    for (int j = 0; j < field.size; ++j) weights[j] = weights[j] > 0 ? weights[j] : travels[j];
  }
  if (View(weights).isZero(0)) return std::vector(field.size, 1.0);
  for (double& weight : weights) weight = weight > 0 ? 1 / weight : 0;
  return weights;
}

}  // namespace

double StateMetric::Distance(const VectorView& a, const VectorView& b) const {
  if (!scaled_) return (a - b).norm();
  std::call_once(measured_, [&] { weights_ = Weights(context_, field_); });
  return (a - b).cwiseProduct(View(weights_)).norm();
}

}  // namespace myna
