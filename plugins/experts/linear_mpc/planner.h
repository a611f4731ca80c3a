#pragma once

#include <Eigen/Core>
#include <memory>
#include <vector>

#include "core/space.h"
#include "plugins/common/control/linear_quadratic.h"

namespace myna {

/// The MPC's quadratic program, with the states eliminated. Writing u_t = K x_t + v_t keeps it well
/// conditioned for an unstable A, and with the Riccati solution as the terminal cost it leaves
///   minimise  Σ v_tᵀ (R + BᵀPB) v_t  +  penalty(s)
///   subject to  low ≤ effect · (v, s) + response · x ≤ high.
/// The last unknown s ≥ 0, present if any state is limited, is the share by which those limits
/// give.
struct Problem {
  Problem(const LinearQuadratic& plant, const Regulator& regulator, int horizon,
          const Space& inputs, const std::vector<double>& state_limits);

  bool limits_states() const { return hessian.rows() > gain.rows() * horizon; }

  int horizon;
  Eigen::MatrixXd gain;
  Eigen::MatrixXd hessian;
  Eigen::VectorXd gradient;
  Eigen::MatrixXd effect;
  Eigen::MatrixXd response;
  Eigen::VectorXd low;
  Eigen::VectorXd high;
};

/// Solves a Problem at one state after another.
class Planner {
 public:
  explicit Planner(const Problem& problem);
  ~Planner();

  /// Writes the plan's first action, and returns s.
  double Plan(VectorView x, VectorSpan action);

 private:
  struct Solver;

  /// Returns whether the result meets the limits.
  bool Solve(const Eigen::VectorXd& low, const Eigen::VectorXd& high, bool may_be_infeasible);

  const Problem& problem_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace myna
