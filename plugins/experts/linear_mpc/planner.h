#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/space.h"
#include "plugins/common/control/linear_quadratic.h"

namespace myna {

/// The MPC's quadratic program, with the states eliminated. Writing u_t = K x_t + v_t keeps it well
/// conditioned for an unstable A, and with the Riccati solution as the terminal cost it leaves
/// Σ v_tᵀ (R + BᵀPB) v_t. In unknowns w that make this ‖w‖², it is
///   minimise  ‖w‖²  subject to  low ≤ effect · w + response · x ≤ high.
class Planner {
 public:
  Planner(const LinearQuadratic& plant, const Regulator& regulator, int horizon,
          const Space& inputs, const std::vector<double>& state_limits);

  struct Outcome {
    double excess = 0;      ///< The least share by which some state must pass its limit.
    bool converged = true;  ///< If not, the action is the regulator's.
  };

  /// Writes the plan's first action. Where the state limits cannot be kept, the plan has the least
  /// peak excess; among those the least sum of squared excesses; and among those the least cost.
  Outcome Plan(VectorView x, VectorSpan action) const;

 private:
  Outcome Relax(const Eigen::VectorXd& free, double cost_root, Eigen::VectorXd& plan) const;

  Table<> gain_;
  Table<> value_;
  Table<> first_move_;  // v₀, from the first unknowns.
  // A row for each limited input, and then for each limited state, in units of its limit.
  Table<> effect_;
  Table<> response_;
  Eigen::VectorXd low_;
  Eigen::VectorXd high_;
  Eigen::Index state_rows_ = 0;
};

}  // namespace myna
