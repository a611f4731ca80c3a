#include "core/state_limits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/expert.h"
#include "core/system.h"

namespace myna {

double Excess(const Space& limits, VectorView state, VectorView reference) {
  double worst = 0;
  for (int j = 0; j < limits.size(); ++j) {
    const double nearest = std::clamp(state[j], limits.low[j], limits.high[j]);
    if (nearest == state[j]) continue;
    const double centre = std::isfinite(limits.high[j] - limits.low[j])
                              ? std::midpoint(limits.low[j], limits.high[j])
                              : reference[j];
    worst = std::max(worst, std::abs((state[j] - nearest) / (nearest - centre)));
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
