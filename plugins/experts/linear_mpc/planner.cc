#include "plugins/experts/linear_mpc/planner.h"

#include <cmath>
#include <limits>
#include <proxsuite/proxqp/dense/wrapper.hpp>

namespace myna {
namespace {

namespace qp = proxsuite::proxqp;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr double kNoLimit = 1e20;  // ProxQP's own stand-in for infinity.
// Heavy, so that the limits give little where they must, but light enough to converge.
constexpr double kSlackPenalty = 1e3;
constexpr double kTolerance = 1e-6;  // Rows are in units of their limits.

}  // namespace

Problem::Problem(const LinearQuadratic& plant, const Regulator& regulator, int horizon,
                 const Space& inputs, const std::vector<double>& state_limits)
    : horizon(horizon), gain(regulator.gain.view()) {
  const Matrix b = plant.b();
  const Matrix loop = plant.a() + b * gain;
  const Eigen::Index n = b.rows();
  const Eigen::Index m = b.cols();
  const bool slack = View(state_limits).array().isFinite().any();
  const Eigen::Index unknowns = (m * horizon) + (slack ? 1 : 0);

  // A row holds a quantity's dependence on the unknowns, then on x, and its two limits.
  Table<> rows(0, unknowns + n + 2);
  const auto limit = [&](const Vector& quantity, double give, double least, double most) {
    Vector row(rows.columns());
    row << quantity, std::max(least, -kNoLimit), std::min(most, kNoLimit);
    if (slack) row[unknowns - 1] = give;
    rows.Append(View(row));
  };
  Matrix x = Matrix::Zero(n, unknowns + n);
  x.rightCols(n).setIdentity();
  for (int t = 0; t < horizon; ++t) {
    Matrix u = gain * x;
    u.middleCols(t * m, m).diagonal().array() += 1;
    for (int j = 0; j < m; ++j) {
      const double unit = std::min(-inputs.low[j], inputs.high[j]);
      if (std::isfinite(unit))
        limit(u.row(j) / unit, 0, inputs.low[j] / unit, inputs.high[j] / unit);
    }
    x = loop * x;
    x.middleCols(t * m, m) += b;
    for (int i = 0; i < n; ++i) {
      if (std::isinf(state_limits[i])) continue;
      limit(x.row(i) / state_limits[i], -1, -kNoLimit, 1);
      limit(x.row(i) / state_limits[i], 1, -1, kNoLimit);
    }
  }
  if (slack) limit(Vector::Zero(unknowns + n), 1, 0, kNoLimit);
  effect = rows.view().leftCols(unknowns);
  response = rows.view().middleCols(unknowns, n);
  low = rows.view().col(unknowns + n);
  high = rows.view().col(unknowns + n + 1);

  // The cost's unit is that of a state at its tightest limit, whatever the user's units are.
  const Matrix stage = plant.r() + b.transpose() * regulator.value.view() * b;
  const double unit = slack
                          ? (regulator.value.view().diagonal().array().max(1e-12 * stage.trace()) *
                             View(state_limits).array().square())
                                .minCoeff()
                          : stage.trace();
  hessian = Matrix::Zero(unknowns, unknowns);
  gradient = Vector::Zero(unknowns);
  for (int t = 0; t < horizon; ++t) hessian.block(t * m, t * m, m, m) = stage / unit;
  if (slack) hessian(unknowns - 1, unknowns - 1) = gradient[unknowns - 1] = kSlackPenalty;
}

struct Planner::Solver : qp::dense::QP<double> {
  Solver(Eigen::Index unknowns, Eigen::Index limits) : QP(unknowns, 0, limits) {
    work.active_set_up.setZero();  // ProxQP reads these before it sets them.
    work.active_set_low.setZero();
  }
};

Planner::Planner(const Problem& problem) : problem_(problem) {}

Planner::~Planner() = default;

double Planner::Plan(VectorView x, VectorSpan action) {
  const Problem& p = problem_;
  action = p.gain.lazyProduct(x);
  const Vector free = p.response.lazyProduct(x);
  const Vector low = p.low - free;
  const Vector high = p.high - free;
  if ((low.array() <= 0).all() && (high.array() >= 0).all()) return 0;  // The regulator is optimal.

  Solve(low, high, /*may_be_infeasible=*/false);
  Vector plan = solver_->results.x;
  if (p.limits_states() && plan[plan.size() - 1] > kTolerance) {
    // The limits may have given only because that was cheaper than the penalty.
    Vector hard = high;
    hard[hard.size() - 1] = 0;
    if (Solve(low, hard, /*may_be_infeasible=*/true)) plan = solver_->results.x;
  }
  action += plan.head(action.size());
  return p.limits_states() ? plan[plan.size() - 1] : 0;
}

bool Planner::Solve(const Vector& low, const Vector& high, bool may_be_infeasible) {
  const Problem& p = problem_;
  const auto none = proxsuite::nullopt;
  if (solver_) {
    solver_->update(none, none, none, none, none, low, high);
  } else {
    solver_ = std::make_unique<Solver>(p.hessian.rows(), p.effect.rows());
    // From the last solution, ProxQP can stop at a point that is not optimal or fail to converge,
    // and saves little time. From nothing, the action is also a pure function of the state.
    solver_->settings.initial_guess = qp::InitialGuessStatus::NO_INITIAL_GUESS;
    solver_->settings.check_duality_gap = true;
    solver_->settings.eps_abs = solver_->settings.eps_duality_gap_abs = kTolerance;
    solver_->settings.eps_rel = solver_->settings.eps_duality_gap_rel = 1e-9;
    solver_->settings.max_iter = 200;
    solver_->init(p.hessian, p.gradient, none, none, p.effect, low, high);
  }
  solver_->settings.eps_primal_inf = may_be_infeasible ? 1e-9 : 0;
  solver_->solve();
  // Where many limits are active at once it can run out of iterations very near the solution. After
  // any other failure, x is a certificate of infeasibility and not a plan.
  const auto& info = solver_->results.info;
  return (info.status == qp::QPSolverOutput::PROXQP_SOLVED ||
          info.status == qp::QPSolverOutput::PROXQP_MAX_ITER_REACHED) &&
         info.pri_res <= 100 * kTolerance;
}

}  // namespace myna
