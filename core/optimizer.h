#pragma once

#include <span>
#include <vector>

#include "core/learner.h"
#include "core/system.h"

namespace myna {

/// A fixed number of steps from each of several running episodes. A slot's steps are adjacent rows,
/// and when its episode ends the next begins in the following row. Observations, outputs and
/// actions are measured from Policy::origin.
struct Experience {
  int steps_per_slot = 0;
  Table<float> observations;
  Table<float> outputs;  ///< The policy's, at the time.
  Table<float> actions;  ///< As drawn, before clipping.
  /// What the step led to. At the end of an episode it is the true last observation.
  Table<float> next_observations;
  std::vector<double> rewards;  ///< The system's own.
  std::vector<Ending> endings;
  std::vector<int> ages;        ///< The steps of the episode so far, this one included.
  std::vector<double> returns;  ///< Of the whole episodes that ended here.

  int size() const { return static_cast<int>(rewards.size()); }
};

/// Improves the context's policy against any reward for each step. It saves its own state, and
/// leaves the policy's to its owner.
class Optimizer : public Component {
 public:
  static constexpr Kind kKind{.name = "optimizer", .folder = "optimizers"};

  /// Runs the policy, drawing its actions. The result is valid until the next call. If
  /// `continuing`, a termination is a step like any other, which leads to the next episode's start.
  virtual const Experience& Collect(bool continuing) = 0;
  /// Estimates ‖∇ω‖² of the mean reward and the entropy term, for the policy that collected. The
  /// arguments are as for Improve, which must not have run since.
  virtual double SquaredGradient(std::span<const double> rewards, double absorbing) = 0;
  /// Improves the policy on what was last collected. `rewards` has one for each row, best of order
  /// 1, and `absorbing` is that of every step after a termination. `progress` runs from 0 toward 1
  /// over the whole run, for schedules.
  virtual Figures Improve(std::span<const double> rewards, double absorbing, double progress) = 0;
  virtual Cost cost() const = 0;
};

}  // namespace myna
