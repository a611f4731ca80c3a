#include "plugins/experts/linear_mpc/planner.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <limits>

#include "plugins/common/control/least_distance.h"

namespace myna {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Limits hold to about nine digits of the terms that they are compared with, and so never more
// loosely because a limit is large.
bool Solve(MatrixView rows, const Vector& low, const Vector& high, const Vector& free, Vector& w) {
  const Vector tolerances =
      1e-9 * (free.cwiseAbs() + low.cwiseAbs().cwiseMin(high.cwiseAbs()).cwiseMin(1));
  w.resize(rows.cols());
  return SolveLeastDistance(rows, View(Vector(low - free)), View(Vector(high - free)),
                            View(tolerances), {w.data(), w.size()}) == Solution::kOptimal;
}

}  // namespace

Planner::Planner(const LinearQuadratic& plant, const Regulator& regulator, int horizon,
                 const Space& inputs, const std::vector<double>& state_limits)
    : gain_(regulator.gain), value_(regulator.value) {
  const Matrix b = plant.b();
  const Matrix loop = plant.a() + b * gain_.view();
  const Eigen::Index n = b.rows();
  const Eigen::Index m = b.cols();
  const Eigen::Index unknowns = m * horizon;
  const Matrix stage = plant.r() + b.transpose() * value_.view() * b;
  const Matrix move = stage.llt().matrixU().solve(Matrix::Identity(m, m));
  first_move_ = Table<>(move);

  // A row holds a quantity's dependence on the unknowns, then on x, and its two limits.
  Table<> rows(0, unknowns + n + 2);
  Table<> of_states = rows;
  const auto limit = [](Table<>& table, const Vector& quantity, double least, double most) {
    const double unit = std::min(-least, most);
    if (std::isinf(unit)) return;
    table.Resize(table.rows() + 1);
    table[table.rows() - 1] << quantity / unit, least / unit, most / unit;
  };
  Matrix x = Matrix::Zero(n, unknowns + n);
  x.rightCols(n).setIdentity();
  for (int t = 0; t < horizon; ++t) {
    Matrix u = gain_.view() * x;
    u.middleCols(t * m, m) += move;
    for (int j = 0; j < m; ++j) limit(rows, u.row(j), inputs.low[j], inputs.high[j]);
    x = loop * x;
    x.middleCols(t * m, m) += b * move;
    for (int i = 0; i < n; ++i) limit(of_states, x.row(i), -state_limits[i], state_limits[i]);
  }
  state_rows_ = of_states.rows();
  for (Eigen::Index i = 0; i < state_rows_; ++i) rows.Append(of_states.view()[i]);
  effect_ = Table<>(rows.view().leftCols(unknowns));
  response_ = Table<>(rows.view().middleCols(unknowns, n));
  low_ = rows.view().col(unknowns + n);
  high_ = rows.view().col(unknowns + n + 1);
}

Planner::Outcome Planner::Plan(VectorView x, VectorSpan action) const {
  action = gain_.view().lazyProduct(x);
  const Vector free = response_.view().lazyProduct(x);
  if ((low_.array() <= free.array() && free.array() <= high_.array()).all()) return {};

  Vector plan;
  Outcome outcome;
  if (!Solve(effect_.view(), low_, high_, free, plan)) {
    if (state_rows_ == 0) return {.converged = false};
    outcome = Relax(free, std::sqrt(x.dot(value_.view().lazyProduct(x))), plan);
  }
  if (outcome.converged) action += first_move_.view().lazyProduct(plan.head(action.size()));
  return outcome;
}

// Each stage adds excesses to the unknowns, at a weight that dwarfs the cost.
Planner::Outcome Planner::Relax(const Vector& free, double cost_root, Vector& plan) const {
  constexpr double kWeight = 1e4;
  constexpr double kMargin = 1e-6;  // Leaves the second stage some room to be feasible in.
  const Eigen::Index unknowns = effect_.columns();
  const Eigen::Index k = state_rows_;
  const Eigen::Index inputs = effect_.rows() - k;

  // Keeping to the input limits alone may cost far more than the regulator does.
  if (!Solve(effect_.view().topRows(inputs), low_.head(inputs), high_.head(inputs),
             free.head(inputs), plan))
    return {.converged = false};
  const Vector unchecked = free.tail(k) + effect_.view().bottomRows(k).lazyProduct(plan);
  const double give =
      unchecked.cwiseAbs().maxCoeff() / (kWeight * std::hypot(cost_root, plan.norm()));

  // Each state has two rows: with one excess that they all share, its upper and its lower limit.
  Table<> rows(inputs + (2 * k), unknowns + 1);
  rows.span().leftCols(unknowns) << effect_.view(), effect_.view().bottomRows(k);
  rows.span().col(unknowns).tail(2 * k) << Vector::Constant(k, -give), Vector::Constant(k, give);
  Vector low(rows.rows());
  Vector high(rows.rows());
  Vector frees(rows.rows());
  low << low_.head(inputs), Vector::Constant(k, -kInfinity), low_.tail(k);
  high << high_, Vector::Constant(k, kInfinity);
  frees << free, free.tail(k);
  if (!Solve(rows.view(), low, high, frees, plan)) return {.converged = false};
  const double peak = give * plan[unknowns];

  // Or else the state could stay that far out for good. Now its rows are the limits with an excess
  // of its own, and the limits widened to the peak.
  Table<> each(rows.rows(), unknowns + k);
  each.span().leftCols(unknowns) = rows.view().leftCols(unknowns);
  each.span().block(inputs, unknowns, k, k).diagonal().setConstant(give);
  const double widened = (1 + peak) * (1 + kMargin);
  low << low_, Vector::Constant(k, -widened);
  high << high_, Vector::Constant(k, widened);
  if (Vector better; Solve(each.view(), low, high, frees, better)) plan = better;
  return {.excess = peak};
}

}  // namespace myna
