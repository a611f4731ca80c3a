#include <cmath>
#include <optional>
#include <vector>

#include "core/metric.h"
#include "core/plugin.h"
#include "plugins/common/control/input_gain.h"

namespace myna {
namespace {

class ClosedLoopImitationLoss final : public EpisodeMetric {
 public:
  struct Options {
    bool weighted = false;

    void Declare(Schema& schema) {
      schema.Add("weighted", weighted,
                 "Measure |g(x)(u - u*)| on a control-affine system, and not |u - u*|.");
    }
  };

  ClosedLoopImitationLoss(Options& options, const Context& context)
      : discrete_(context.RequireSpaces().action.discrete) {
    if (options.weighted) gain_.emplace(context, "Set weighted = false.");
  }

  bool compares() const override { return true; }

  double Score(const Trajectory& rollout, const Trajectory& /*reference*/) const override {
    if (discrete_)
      return rollout.actions.view().cwiseNotEqual(rollout.labels.view()).cast<double>().mean();
    Table<> work(2, rollout.actions.columns());
    std::vector<double> g(gain_ ? gain_->size() : 0);
    double sum = 0;
    for (int t = 0; t < rollout.steps(); ++t) {
      work[0] = rollout.actions[t] - rollout.labels[t];
      if (gain_) gain_->Write(rollout.states[t], g.data());
      sum +=
          gain_ ? std::sqrt(gain_->SquaredNorm(g.data(), View(work[0]), work[1])) : work[0].norm();
    }
    return sum / rollout.steps();
  }

 private:
  bool discrete_;
  std::optional<InputGain> gain_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::ClosedLoopImitationLoss, "imitation_loss",
            "Distance from the expert's action, averaged along the learner's own rollout.")
