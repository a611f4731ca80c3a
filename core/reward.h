#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/component.h"
#include "core/matrix.h"
#include "core/policy.h"

namespace myna {

/// Where a controller spends its time. An episode that terminates is taken to sit in an absorbing
/// state for the rest of the horizon. Those steps are counted, and have no rows.
struct Visits {
  Rows<const float> observations;
  Rows<const float> actions;       ///< Within their limits.
  double absorbed;                 ///< The absorbing state's share of all steps.
  const Origin* origin = nullptr;  ///< What the rows are measured from, if not zero.
};

/// How to maximise objective (2) of the GAIL paper over the reward's parameters θ.
struct Ascent {
  int steps = 1;  ///< Of step (3); or, for a reward that is a ClosedForm, 0 for the maximiser (70).
  double rate = 2;
  double kappa = 1;  ///< The bound on ‖θ‖.
  double mu = 0.3;   ///< The weight on ‖θ‖² / 2.
};

/// What one reward function pays the learner.
struct Payoff {
  std::vector<double> rewards;  ///< For each of its rows.
  double absorbing = 0;         ///< For a step in the absorbing state.
};

/// A class of reward functions, for adversarial imitation. A higher reward is more like the expert:
/// the GAIL paper's r is a cost, and has the other sign.
class Reward : public Component {
 public:
  static constexpr Kind kKind{.name = "reward", .folder = "rewards"};

  struct Response : Payoff {
    double distance = 0;      ///< How far apart it finds the two, by a measure of its own.
    double stationarity = 0;  ///< ‖θ − Π(θ + ∇F)‖² before the ascent: the reward's part of J_N.
  };

  /// The class's size, as Theorem 1 of the paper needs it. No reward exceeds `bound`, and
  /// (1 + sensitivity / ε)^parameters of them come within ε of all the others.
  struct Capacity {
    double bound;
    double parameters;
    double sensitivity;
  };

  /// Takes in the expert's visits, which it copies. It is called first, and again after Load, so
  /// what it computes need not be saved.
  virtual void Prepare(const Visits& expert) = 0;
  /// Moves the reward to tell the expert from the learner, and evaluates the result.
  virtual Response Ascend(const Visits& learner, const Ascent& ascent) = 0;

  /// Returns the R-distance of Definition 2, for κ = 1: the most by which a reward of the class
  /// pays the rows of `a` more on average than those of `b`. The absorbing state has no part in it.
  /// It leaves the reward fit only for another Distance, and no call depends on an earlier one.
  virtual double Distance(const Visits& a, const Visits& b) = 0;
  /// For κ = 1 and the expert's visits; nothing if the class has no known size.
  virtual std::optional<Capacity> capacity() const { return std::nullopt; }
};

inline namespace v1 {

/// The capability of a reward class whose inner problem can be solved outright.
class ClosedForm {
 public:
  static constexpr std::string_view kDescription = "a closed-form maximiser";

  virtual ~ClosedForm() = default;

  /// Returns what the maximiser (70) pays the visits of the last Ascend.
  virtual Payoff BestResponse(const Ascent& ascent) const = 0;
};

}  // namespace v1

}  // namespace myna
