#include <optional>
#include <vector>

#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/control/state_metric.h"

namespace myna {
namespace {

class GoalError final : public StateMetric {
 public:
  struct Options : StateMetric::Options {
    std::optional<std::vector<double>> goal;

    void Declare(Schema& schema) {
      StateMetric::Options::Declare(schema);
      schema.Add("goal", goal, "Where the field should end. By default, the origin.");
    }
  };

  GoalError(Options& options, const Context& context)
      : StateMetric(options, context), goal_(options.goal.value_or(std::vector(size(), 0.0))) {
    if (std::ssize(goal_) != size()) {
      throw InputError(Formatted("The goal of {} has {} numbers, but field \"{}\" of {} has {}.",
                                 context.label, goal_.size(), options.field,
                                 context.system->label(), size()));
    }
  }

  bool compares() const override { return false; }
  double Score(const Trajectory& rollout, const Trajectory& /*reference*/) const override {
    return (Last(rollout) - View(goal_)).norm();
  }

 private:
  std::vector<double> goal_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::GoalError, "goal_error", "Distance from the last state to the goal.")
