#include "core/plugin.h"
#include "plugins/common/control/state_metric.h"

namespace myna {
namespace {

class FinalDeviation final : public StateMetric {
 public:
  FinalDeviation(Options& options, const Context& context) : StateMetric(options, context) {}

  bool compares() const override { return true; }
  double Score(const Trajectory& rollout, const Trajectory& reference) const override {
    return Distance(Last(rollout), Last(reference));
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::FinalDeviation, "final_deviation",
            "Distance between the learner's and the expert's last states.")
