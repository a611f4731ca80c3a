#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "core/demonstrations.h"
#include "core/formatted.h"
#include "core/metric.h"
#include "core/parallel.h"
#include "core/plugin.h"

namespace myna {
namespace {

using Shown = std::vector<Trajectory>;

class HeldOutError final : public LoopMetric {
 public:
  using Options = NoOptions;

  HeldOutError(Options& /*options*/, const Context& context)
      : space_(context.RequireSpaces().action), shown_(context.RequireDemonstrations()) {
    if (shown_.outline().held_out == 0 || !shown_.outline().actions) {
      throw MismatchError(Formatted(
          "{} needs held-out demonstrations with actions. Set demonstrations.holdout above 0.",
          context.label));
    }
  }

  bool compares() const override { return true; }

  Config Measure(const Loop& loop) const override {
    const Shown& training = shown_.episodes();
    const Predictor policy = [&](const Trajectory& episode, MatrixSpan u) {
      loop.driver.policy->Act(episode.observations.view().topRows(u.rows()), u);
    };
    const Eigen::RowVectorXd usual = Usual(training.empty() ? shown_.held_out() : training);
    const Eigen::ArrayXd errors = Errors(policy, shown_.held_out());
    const Eigen::ArrayXd baseline =
        Errors([&](const Trajectory& /*episode*/, MatrixSpan u) { u.rowwise() = usual; },
               shown_.held_out());

    const auto total = [&](const Eigen::ArrayXd& each) {
      return space_.discrete ? each[0] : std::sqrt(each.sum());
    };
    // An action that never varies has no share to explain.
    const auto varies = baseline > 0;
    const auto share = [&](const Eigen::ArrayXd& each) {
      return varies.select(each / baseline, 0).sum() / static_cast<double>(varies.count());
    };
    const Predictor repeat = [&](const Trajectory& episode, MatrixSpan u) {
      u.row(0) = usual;
      u.bottomRows(u.rows() - 1) = Clipped(episode.actions.view().topRows(u.rows() - 1)).view();
    };
    Config findings = Config::Entries{
        {"value", total(errors)},
        {"predicting_mean", total(baseline)},
        {"unexplained_share", share(errors)},
        {"unexplained_by_repeating", share(Errors(repeat, shown_.held_out()))},
        {"unexplained_by_copying", space_.discrete ? std::nan("") : share(CopyingErrors(baseline))},
        {"on_training_data", training.empty() ? std::nan("") : total(Errors(policy, training))}};
    if (errors.size() > 1) {
      const auto list = [](const Eigen::ArrayXd& values) {
        return Config::List(values.begin(), values.end());
      };
      findings.Set("by_action", list(errors.sqrt()));
      findings.Set("predicting_mean_by_action", list(baseline.sqrt()));
    }
    if ((varies && errors >= baseline).any())
      findings.Set(
          "note",
          std::string("For some action, the policy does no better than predicting the mean."));
    return findings;
  }

 private:
  using Predictor = std::function<void(const Trajectory&, MatrixSpan)>;

  Table<> Clipped(MatrixView actions) const {
    Table<> clipped(actions);
    space_.Clip(clipped.span());
    return clipped;
  }

  // Each action copies the observation that it is nearest to, unless the mean is nearer still.
  Eigen::ArrayXd CopyingErrors(Eigen::ArrayXd least) const {
    for (Eigen::Index k = 0; k < shown_.held_out()[0].observations.columns(); ++k) {
      const Predictor copy = [&](const Trajectory& episode, MatrixSpan u) {
        u.colwise() = episode.observations.view().col(k).head(u.rows());
      };
      least = least.min(Errors(copy, shown_.held_out()));
    }
    return least;
  }

  // The mean action, or the commonest choice.
  Eigen::RowVectorXd Usual(const Shown& episodes) const {
    Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(space_.outputs());
    double count = 0;
    for (const Trajectory& episode : episodes) {
      count += episode.steps();
      if (!space_.discrete) sum += Clipped(episode.actions.view()).view().colwise().sum();
      for (int t = 0; space_.discrete && t < episode.steps(); ++t)
        ++sum[static_cast<int>(episode.actions[t][0])];
    }
    if (!space_.discrete) return sum / count;
    return Eigen::RowVectorXd::Constant(
        1, static_cast<double>(std::ranges::max_element(sum) - sum.begin()));
  }

  // Each action's mean squared error, or the share of wrong choices.
  Eigen::ArrayXd Errors(const Predictor& predict, const Shown& episodes) const {
    Table<> sums(std::ssize(episodes), space_.size());
    ParallelFor(static_cast<int>(episodes.size()), [&](int e) {
      Table<> error(episodes[e].steps(), space_.size());
      predict(episodes[e], error.span());
      error.span() -= Clipped(episodes[e].actions.view()).view();
      if (space_.discrete) error.span() = error.view().cwiseSign();
      sums[e] = error.view().colwise().squaredNorm();
    });
    double count = 0;
    for (const Trajectory& episode : episodes) count += episode.steps();
    return sums.view().colwise().sum() / count;
  }

  Space space_;
  Demonstrations& shown_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::HeldOutError, "held_out_error",
    "Error in predicting held-out demonstrations' actions, beside that of predicting their mean.")
