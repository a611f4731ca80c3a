#include <algorithm>

#include "core/plugin.h"
#include "plugins/common/control/state_metric.h"

namespace myna {
namespace {

/// Equation (3.1) of the stability paper.
class Discrepancy final : public StateMetric {
 public:
  Discrepancy(Options& options, const Context& context)
      : StateMetric(options, context), horizon_(context.system->horizon()) {}

  bool compares() const override { return true; }
  double Score(const Trajectory& rollout, const Trajectory& reference) const override {
    const int end = std::max(rollout.steps(), reference.steps());
    double sum = (horizon_ - end + 1.0) * Distance(Last(rollout), Last(reference));
    for (int t = 0; t < end; ++t) sum += Distance(At(rollout, t), At(reference, t));
    return sum;
  }

 private:
  int horizon_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Discrepancy, "discrepancy",
            "Distance between the learner's and the expert's states, summed over the horizon.")
