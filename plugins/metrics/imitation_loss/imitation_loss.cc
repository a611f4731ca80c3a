#include <cmath>
#include <mutex>
#include <optional>
#include <vector>

#include "core/metric.h"
#include "core/plugin.h"
#include "plugins/common/control/input_gain.h"
#include "plugins/common/control/start_region.h"

namespace myna {
namespace {

class ClosedLoopImitationLoss final : public EpisodeMetric {
 public:
  struct Options {
    bool weighted = false;
    std::optional<bool> scaled;

    void Declare(Schema& schema) {
      schema.Add("weighted", weighted,
                 "Measure |g(x)(u - u*)| on a control-affine system, and not |u - u*|.");
      schema.Add(
          "scaled", scaled,
          "Divide each action by its spread in the expert's own episodes, so that units do not "
          "matter. It is set among the default metrics.");
    }
  };

  ClosedLoopImitationLoss(Options& options, const Context& context)
      : context_(context),
        discrete_(context.RequireSpaces().action.discrete),
        scaled_(options.scaled.value_or(false)) {
    if (options.weighted && scaled_)
      throw InputError("imitation_loss is either weighted or scaled, and not both.");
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
      if (scaled_) work[0] = work[0].cwiseQuotient(Spreads());
      if (gain_) gain_->Write(rollout.states[t], g.data());
      sum +=
          gain_ ? std::sqrt(gain_->SquaredNorm(g.data(), View(work[0]), work[1])) : work[0].norm();
    }
    return sum / rollout.steps();
  }

 private:
  VectorView Spreads() const {
    std::call_once(measured_, [&] {
      Table<> actions(0, context_.spaces->action.size());
      for (const Trajectory& episode : Rollout(*context_.system, {.expert = context_.expert},
                                               {.stream = Random(0, "sizes"), .count = 8})) {
        for (int t = 0; t < episode.steps(); ++t) actions.Append(episode.actions[t]);
      }
      spreads_ =
          SpreadsAbout(actions.view(), View(Eigen::VectorXd(actions.view().colwise().mean())));
      for (int j = 0; j < actions.columns(); ++j) {
        // An action that never varies has no spread to go by.
        if (actions.rows() == 0 ||
            actions.view().col(j).minCoeff() == actions.view().col(j).maxCoeff())
          spreads_[j] = 1;
      }
    });
    return View(spreads_);
  }

  Context context_;
  bool discrete_;
  bool scaled_;
  mutable std::once_flag measured_;
  mutable std::vector<double> spreads_;
  std::optional<InputGain> gain_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::ClosedLoopImitationLoss, "imitation_loss",
            "Distance from the expert's action, averaged along the learner's own rollout.")
