#include "plugins/common/stability/closed_loop.h"

#include <algorithm>
#include <cmath>

#include "plugins/common/control/linear_algebra.h"

namespace myna {

ClosedLoop::ClosedLoop(const Model& model, const Driver& driver)
    : model_(model), driver_(driver), sizes_(model.StartSizes()), equilibrium_(model.size()) {
  constexpr int kSettlingSteps = 2000;
  Table<> x(1, size());
  if (Solve(x)) return;
  for (int t = 0; t < kSettlingSteps && x.view().allFinite(); ++t) x = Next(x.view());
  Solve(x);
}

// Newton's method, with the step halved until the residual falls.
bool ClosedLoop::Solve(Table<> x) {
  constexpr int kSteps = 30;
  constexpr int kHalvings = 12;
  const auto residual = [&](const Table<>& at) {
    return Table<>((Next(at.view()).view() - at.view()).transpose());
  };
  double error = Length(residual(x).view().col(0));
  for (int step = 0; step < kSteps && std::isfinite(error) && error > 1e-12; ++step) {
    Table<> slope = JacobianAt(x.view()[0]);
    slope.span().diagonal().array() -= 1;
    if (!slope.view().allFinite()) break;
    const Table<> move = SolveLeastSquares(slope.view(), residual(x).view());
    const double before = error;
    for (int k = 0; k < kHalvings && error == before; ++k) {
      const Table<> tried(x.view() - std::ldexp(1.0, -k) * move.view().transpose());
      if (const double now = Length(residual(tried).view().col(0)); now < error) {
        error = now;
        x = tried;
      }
    }
    if (error == before) break;
  }
  has_equilibrium_ = error <= 1e-5;  // What a policy in float can reach.
  if (has_equilibrium_) equilibrium_.assign(x.values().begin(), x.values().end());
  return has_equilibrium_;
}

Table<> ClosedLoop::JacobianAt(VectorView x) const {
  return Jacobian([this](MatrixView points) { return Next(points); }, x,
                  Table<>(1e-3 * sizes().transpose()).view()[0]);
}

Table<> ClosedLoop::Displacement(Random& random, double share) const {
  Table<> v(1, size());
  random.Normal(v[0]);
  v[0] = v[0].cwiseProduct(sizes());
  v[0] *= share / Length(v[0]);
  return v;
}

Episodes FirstOf(const Episodes& episodes, int count) {
  return {
      .stream = episodes.stream, .first = episodes.first, .count = std::min(episodes.count, count)};
}

double Median(std::vector<double> values) {
  if (values.empty()) return std::nan("");
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace myna
