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
// Above the multipliers of any sensible problem, so that s is 0 whenever it can be.
constexpr double kSlackPenalty = 1e4;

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
      if (std::isfinite(inputs.low[j]) || std::isfinite(inputs.high[j]))
        limit(u.row(j), 0, inputs.low[j], inputs.high[j]);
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

  const Matrix stage = plant.r() + b.transpose() * regulator.value.view() * b;
  hessian = Matrix::Zero(unknowns, unknowns);
  gradient = Vector::Zero(unknowns);
  for (int t = 0; t < horizon; ++t) hessian.block(t * m, t * m, m, m) = stage / stage.trace();
  if (slack) {
    // The cost of the v that moves a limited state by its whole limit sets the penalty's unit.
    const double reach =
        effect.leftCols(unknowns - 1)(Eigen::seq(0, rows.rows() - 2), Eigen::placeholders::all)
            .cwiseAbs()
            .maxCoeff();
    hessian(unknowns - 1, unknowns - 1) = gradient[unknowns - 1] =
        kSlackPenalty / std::min(reach * reach, 1.0);
  }
}

struct Planner::Solver : qp::dense::QP<double> {
  using QP::QP;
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

  const auto none = proxsuite::nullopt;
  if (solver_) {
    solver_->settings.initial_guess = qp::InitialGuessStatus::WARM_START_WITH_PREVIOUS_RESULT;
    solver_->update(none, none, none, none, none, low, high);
  } else {
    solver_ = std::make_unique<Solver>(p.hessian.rows(), 0, p.effect.rows());
    solver_->settings.eps_abs = 1e-7;
    solver_->settings.eps_rel = 1e-9;
    solver_->settings.eps_primal_inf = 1e-14;  // With s it is always feasible.
    solver_->settings.max_iter = 200;
    solver_->init(p.hessian, p.gradient, none, none, p.effect, low, high);
  }
  solver_->solve();
  const Vector& plan = solver_->results.x;
  if (solver_->results.info.status != qp::QPSolverOutput::PROXQP_SOLVED) {
    action.setConstant(std::nan(""));
    solver_.reset();
    return std::numeric_limits<double>::infinity();
  }
  action += plan.head(action.size());
  return p.limits_states() ? plan[plan.size() - 1] : 0;
}

}  // namespace myna
