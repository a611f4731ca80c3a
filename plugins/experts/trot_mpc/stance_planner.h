#pragma once

#include <Eigen/Core>
#include <array>

namespace myna {

/// A trunk on four feet, in its heading frame. Six-vectors list rotation, and then translation.
struct Stance {
  Eigen::Vector<double, 6> pose_error;
  Eigen::Vector<double, 6> rate_error;
  std::array<bool, 4> standing;
  Eigen::Matrix<double, 3, 4> feet;
  double mass;
  Eigen::Matrix3d inertia;
};

/// A convex MPC for the forces on the standing feet, over 10 stages of 25 ms in which they stay
/// where they are. Writes the first stage's forces, with zeros for the other feet, and returns
/// whether the solver converged.
bool PlanStance(const Stance& stance, Eigen::Matrix<double, 3, 4>& forces);

}  // namespace myna
