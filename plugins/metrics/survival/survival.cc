#include "core/metric.h"
#include "core/plugin.h"

namespace myna {
namespace {

class Survival final : public EpisodeMetric {
 public:
  using Options = NoOptions;

  Survival(Options& /*options*/, const Context& /*context*/) {}

  bool compares() const override { return false; }
  double Score(const Trajectory& rollout, const Trajectory& /*reference*/) const override {
    return rollout.steps();
  }
  double worst() const override { return 0; }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Survival, "survival", "The steps that an episode lasts.")
