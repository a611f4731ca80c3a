#include <limits>

#include "core/metric.h"
#include "core/plugin.h"

namespace myna {
namespace {

class Return final : public EpisodeMetric {
 public:
  using Options = NoOptions;

  Return(Options& /*options*/, const Context& /*context*/) {}

  bool compares() const override { return false; }
  double Score(const Trajectory& rollout, const Trajectory& /*reference*/) const override {
    return View(rollout.rewards).sum();
  }
  double worst() const override { return -std::numeric_limits<double>::infinity(); }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Return, "return", "The sum of an episode's rewards.")
