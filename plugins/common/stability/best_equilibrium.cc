#include "plugins/common/stability/best_equilibrium.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plugins/common/control/linear_algebra.h"

namespace myna {
namespace {

using Vector = Eigen::VectorXd;

/// The pairs (x, u) with f(x, u) = x. A point is their scaled offset from a first guess.
class Equilibria {
 public:
  Equilibria(const ClosedLoop& loop, VectorView start)
      : loop_(loop),
        free_(loop.WithGoals()),
        x_(start),
        u_(loop.model().Label(loop.driver(), Table<>(start.transpose()).view()).actions[0]),
        units_(View(ActionUnits(loop, start, View(u_)))) {}

  Eigen::Index size() const { return std::ssize(free_) + u_.size(); }

  std::pair<Table<>, Table<>> Unscaled(MatrixView points) const {
    Table<> x(x_.transpose().replicate(points.rows(), 1));
    Table<> u(u_.transpose().replicate(points.rows(), 1));
    for (Eigen::Index i = 0; i < points.rows(); ++i) {
      x[i](free_) += points[i].head(free_.size()).cwiseProduct(loop_.sizes()(free_));
      u[i] += points[i].tail(u_.size()).cwiseProduct(units_);
    }
    return {x, u};
  }

  Table<> ResidualSlope(const Table<>& point) const {
    return Jacobian([this](MatrixView points) { return Residuals(points); }, point[0],
                    View(std::vector(size(), 1e-5)));
  }

  /// Moves a point onto them by Gauss-Newton steps of least norm. Returns whether that worked.
  bool Project(Table<>& point) const {
    constexpr int kSteps = 30;
    for (int step = 0; step < kSteps; ++step) {
      const Table<> residual(Residuals(point.view()).view().transpose());
      if (residual.view().norm() < 1e-8) return true;
      const Table<> slope = ResidualSlope(point);
      if (!residual.view().allFinite() || !slope.view().allFinite()) return false;
      point[0] -= SolveLeastSquares(slope.view(), residual.view()).view().col(0);
    }
    return false;
  }

  /// Higher is better.
  std::pair<double, double> Rank(const Table<>& point) const {
    const auto [x, u] = Unscaled(point.view());
    return {loop_.model().Rewards(x.view(), u.view())[0],
            -(x[0] - loop_.middle()).cwiseQuotient(loop_.goal_sizes()).norm()};
  }

 private:
  Table<> Residuals(MatrixView points) const {
    const auto [x, u] = Unscaled(points);
    const Table<> moved((loop_.model().Next(x.view(), u.view()).view() - x.view()) *
                        loop_.sizes().cwiseInverse().asDiagonal());
    return Table<>(moved.view()(Eigen::placeholders::all, free_));
  }

  const ClosedLoop& loop_;
  std::vector<int> free_;
  Vector x_;
  Vector u_;
  Vector units_;
};

}  // namespace

std::vector<double> ActionUnits(const ClosedLoop& loop, VectorView x, VectorView u) {
  const Space& limits = loop.model().system().spaces().action;
  const Table<> states(x.transpose().replicate(2, 1));
  std::vector<double> units(u.size());
  for (int j = 0; j < u.size(); ++j) {
    const double most = (limits.high[j] - limits.low[j]) / 2;
    units[j] = std::min(std::max(std::abs(u[j]), 1.0), most);
    for (int pass = 0; pass < 3; ++pass) {
      Table<> actions(u.transpose().replicate(2, 1));
      actions[0][j] += 1e-3 * units[j];
      actions[1][j] -= 1e-3 * units[j];
      const Table<> next = loop.model().Next(states.view(), actions.view());
      const double moved = loop.Norm(next[0] - next[1]) / 2e-3;
      if (std::isnormal(moved)) units[j] = std::min(units[j] / moved, most);
    }
  }
  return units;
}

std::optional<std::vector<double>> BestEquilibrium(const ClosedLoop& loop, VectorView start) {
  constexpr int kMoves = 200;
  if (loop.model().system().spaces().action.discrete) return std::nullopt;
  const Equilibria equilibria(loop, start);
  Table<> best(1, equilibria.size());
  if (!equilibria.Project(best)) return std::nullopt;

  // A compass search along them, since a reward need not be smooth.
  double step = 1;
  for (int move = 0; move < kMoves && step > 1e-5; ++move) {
    const Table<> directions = NullSpace(equilibria.ResidualSlope(best).view());
    bool improved = false;
    for (Eigen::Index k = 0; k < 2 * directions.rows(); ++k) {
      Table<> tried = best;
      tried[0] += (k % 2 == 0 ? step : -step) * directions[k / 2];
      if (!equilibria.Project(tried) || !(equilibria.Rank(tried) > equilibria.Rank(best))) continue;
      best = tried;
      improved = true;
    }
    step *= improved ? 1.5 : 0.5;
  }
  const Table<> x = equilibria.Unscaled(best.view()).first;
  return std::vector(x.values().begin(), x.values().end());
}

}  // namespace myna
