#include "core/state_limits.h"

#include <algorithm>
#include <cmath>

#include "core/expert.h"
#include "core/system.h"

namespace myna {

double Excess(const Space& limits, VectorView state, VectorView goal, VectorView start) {
  double worst = 0;
  for (int j = 0; j < limits.size(); ++j) {
    const double nearest = std::clamp(state[j], limits.low[j], limits.high[j]);
    if (nearest == state[j]) continue;
    const double unit = std::max(std::abs(nearest - goal[j]), std::abs(start[j] - goal[j]) / 20);
    worst = std::max(worst, unit > 0 ? std::abs(state[j] - nearest) / unit : 1);
  }
  return worst;
}

Space StateLimitsOf(const Context& context, int size) {
  Space limits = Space::Unbounded(size);
  for (const auto* owner : {dynamic_cast<const StateLimits*>(context.system),
                            dynamic_cast<const StateLimits*>(context.expert)}) {
    if (owner == nullptr) continue;
    const Space own = owner->state_limits();
    for (int j = 0; j < size; ++j) {
      limits.low[j] = std::max(limits.low[j], own.low.at(j));
      limits.high[j] = std::min(limits.high[j], own.high.at(j));
    }
  }
  return limits;
}

}  // namespace myna
