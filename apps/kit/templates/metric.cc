#include "core/metric.h"
#include "core/plugin.h"

namespace myna {
namespace {

class Effort final : public EpisodeMetric {
 public:
  using Options = NoOptions;

  Effort(Options& /*options*/, const Context& /*context*/) {}

  bool compares() const override { return false; }
  double Score(const Trajectory& rollout, const Trajectory& /*reference*/) const override {
    return rollout.actions.view().squaredNorm();
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Effort, "my_plugin", "The sum of the squared actions.")
