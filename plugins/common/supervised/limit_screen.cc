#include "plugins/common/supervised/limit_screen.h"

#include <algorithm>

#include "core/state_limits.h"

namespace myna {

Table<> StatesBeforeExcesses(const Model& model, const Policy& policy, const Space& limits,
                             VectorView goal, const Episodes& episodes, int64_t& steps) {
  constexpr int kLeadUp = 6;
  Table<> states(0, model.size());
  for (const Episodes& block : Blocks(model.system(), episodes)) {
    for (const Trajectory& episode : Rollout(model.system(), {.policy = &policy}, block)) {
      steps += episode.steps();
      double worst = kLimitTolerance / 2;
      int when = 0;
      for (int t = 1; t <= episode.steps(); ++t) {
        const double excess = Excess(limits, model.state()(episode.states[t]), goal,
                                     model.state()(episode.states[0]));
        // Only the first spell counts, since what follows a bad one may be far from any use.
        if (when > 0 && excess <= worst) break;
        if (excess > worst) when = t;
        worst = std::max(worst, excess);
      }
      for (int t = std::max(when - kLeadUp, 0); t < when; ++t)
        states.Append(model.state()(episode.states[t]));
    }
  }
  return states;
}

}  // namespace myna
