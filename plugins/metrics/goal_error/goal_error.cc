#include <cmath>
#include <mutex>
#include <optional>
#include <vector>

#include "core/formatted.h"
#include "core/known_goal.h"
#include "core/plugin.h"
#include "plugins/common/control/state_metric.h"
#include "plugins/common/control/steady_policy.h"
#include "plugins/common/stability/best_equilibrium.h"
#include "plugins/common/stability/probing_metric.h"

namespace myna {
namespace {

class GoalError final : public StateMetric {
 public:
  struct Options : StateMetric::Options {
    std::optional<std::vector<double>> goal;

    void Declare(Schema& schema) {
      StateMetric::Options::Declare(schema);
      schema.Add("goal", goal,
                 "Where the field should end. By default the system's goal, or where the expert's "
                 "loop rests.");
    }
  };

  GoalError(Options& options, const Context& context)
      : StateMetric(options, context),
        of_state_(options.field == "state"),
        goal_(options.goal.value_or(std::vector<double>())) {
    if (options.goal && std::ssize(goal_) != size()) {
      throw InputError(Formatted("The goal of {} has {} numbers, but field \"{}\" of {} has {}.",
                                 context.label, goal_.size(), options.field,
                                 context.system->label(), size()));
    }
  }

  bool compares() const override { return false; }
  double Score(const Trajectory& rollout, const Trajectory& /*reference*/) const override {
    std::call_once(found_, [&] {
      if (goal_.empty()) goal_ = FindGoal();
    });
    // A coordinate that has no goal is NaN there.
    const VectorView goal = View(goal_);
    return Distance(Last(rollout),
                    View(Eigen::VectorXd(goal.array().isNaN().select(Last(rollout), goal))));
  }

 private:
  std::vector<double> FindGoal() const {
    const System& system = *context().system;
    const auto* known = dynamic_cast<const KnownGoal*>(&system);
    if (of_state_ && known != nullptr) return known->goal_state();
    if (of_state_ && Model::Fits(context())) {
      if (auto goal = Equilibrium()) return *std::move(goal);
    }
    if (context().expert == nullptr) return MeasureStarts(system, field()).middle;
    const auto episodes =
        Rollout(system, {.expert = context().expert}, {.stream = Random(0, "goal"), .count = 9});
    std::vector<double> goal;
    for (int j = 0; j < size(); ++j) {
      std::vector<double> ends;
      ends.reserve(episodes.size());
      for (const Trajectory& episode : episodes) ends.push_back(Last(episode)[j]);
      goal.push_back(Median(ends));
    }
    return goal;
  }

  // That of the expert's loop; or with no expert, the plant's best.
  std::optional<std::vector<double>> Equilibrium() const {
    const Model model(context(), "");
    const SteadyPolicy steady(model.system().spaces());
    const Expert* expert = context().expert;
    const ClosedLoop loop(model,
                          expert != nullptr ? Driver{.expert = expert} : Driver{.policy = &steady});
    std::optional<std::vector<double>> goal;
    if (expert == nullptr) {
      goal = BestEquilibrium(loop, loop.middle());
    } else if (loop.has_equilibrium()) {
      goal.emplace(loop.equilibrium().data(), loop.equilibrium().data() + size());
    }
    if (!goal) return std::nullopt;
    for (int j = 0; j < size(); ++j) {
      if (std::isinf(loop.goal_sizes()[j])) (*goal)[j] = std::nan("");
    }
    return goal;
  }

  bool of_state_;
  mutable std::once_flag found_;
  mutable std::vector<double> goal_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::GoalError, "goal_error", "Distance from the last state to the goal.")
