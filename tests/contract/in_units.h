// One control problem, in any units and with any zeros.
#pragma once

#include <Eigen/Core>

#include "tests/support/rig.h"

namespace myna::testing {

/// The user's numbers are  zero + unit · (the problem's own).
struct Units {
  Eigen::Array3d state_unit = Eigen::Array3d::Ones();
  Eigen::Array3d state_zero = Eigen::Array3d::Zero();
  Eigen::Array2d action_unit = Eigen::Array2d::Ones();
  Eigen::Array2d action_zero = Eigen::Array2d::Zero();
  double reward_unit = 1;

  /// Draws units up to 10⁶ either way, and zeros up to 10⁶ spreads away.
  static Units Drawn(int64_t seed);
};

/// Returns a rig with a noisy, nonlinear, unstable plant of three states and two limited actions,
/// and an expert that saturates. One state always starts the same, and the goal is not the middle
/// start.
Rig RigIn(const Units& units);

/// Returns a policy's actions at some fixed states, in the problem's own units.
Table<> Probe(const Policy& policy, const Units& units);

}  // namespace myna::testing
