#pragma once

#include <vector>

#include "core/component.h"
#include "core/matrix.h"

namespace myna {

/// Where a controller spends its time. An episode that terminates is taken to sit in an absorbing
/// state for the rest of the horizon. Those steps are counted, and have no rows.
struct Visits {
  Rows<const float> observations;
  Rows<const float> actions;  ///< Within their limits.
  double absorbed;            ///< The absorbing state's share of all steps.
};

/// How to maximise objective (2) of the GAIL paper over the reward's parameters θ.
struct Ascent {
  int steps = 1;  ///< Of step (3); or 0 for the closed-form maximiser (70).
  double rate = 2;
  double kappa = 1;  ///< The bound on ‖θ‖.
  double mu = 0.3;   ///< The weight on ‖θ‖² / 2.
};

/// A class of reward functions, for adversarial imitation. A higher reward is more like the expert:
/// the GAIL paper's r is a cost, and has the other sign.
class Reward : public Component {
 public:
  static constexpr Kind kKind{.name = "reward", .folder = "rewards"};

  struct Response {
    std::vector<double> rewards;  ///< For each of the learner's rows.
    double absorbing;             ///< For a step in the absorbing state.
    double distance;              ///< The most that a θ of norm 1 tells the two apart.
    double stationarity;          ///< ‖θ − Π(θ + ∇F)‖² before the ascent: the reward's part of J_N.
  };

  /// Takes in the expert's visits, which it copies. It is called first, and again after Load, so
  /// what it computes need not be saved.
  virtual void Prepare(const Visits& expert) = 0;
  /// Moves the reward to tell the expert from the learner, and evaluates the result.
  virtual Response Ascend(const Visits& learner, const Ascent& ascent) = 0;
};

}  // namespace myna
