#pragma once

#include <optional>
#include <vector>

#include "core/settable_state.h"
#include "plugins/common/mujoco/task.h"

namespace myna {

/// Finds a state of a robot that acts as the one that was observed.
///
/// A position need not be observed if nothing depends on it, as a place along a level floor. The
/// cosine and sine of an angle are enough if its limits span less than a turn, or if nothing
/// depends on whole turns, as a spring would. Both are found by trying a few steps.
class Recovery {
 public:
  /// `task` and `model` are the system's, and must outlive this.
  Recovery(const System& system, const SettableState& settable, const RobotTask& task,
           const mjModel& model, double velocity_limit);

  /// As SettableState::Recover.
  bool Recover(VectorView observation, VectorSpan x) const;

 private:
  struct Angle {
    int position;
    int cosine;  // The columns of the observation.
    int sine;
    double middle;  // Of the turn that it is placed in.
  };

  std::optional<int> ColumnOf(Signal::Source source, int index) const;

  const RobotTask& task_;
  const mjModel& model_;
  double velocity_limit_;
  std::vector<double>
      unobserved_;  // A value for each part of x that needs none, and otherwise NaN.
  std::vector<Angle> angles_;
};

}  // namespace myna
