#include <cmath>

#include "plugins/common/control/linear_algebra.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("the scalar Riccati equation has its closed form") {
  // With a = 2 and b = q = r = 1 it is p² − 4p − 1 = 0.
  const auto one = [](double value) { return Table<>(Eigen::Matrix<double, 1, 1>(value)); };
  const Regulator regulator =
      SolveRiccati(one(2).view(), one(1).view(), one(1).view(), one(1).view());
  CHECK(regulator.value[0][0] == doctest::Approx(2 + std::sqrt(5)).epsilon(1e-14));
  CHECK(regulator.gain[0][0] == doctest::Approx(-(1 + std::sqrt(5)) / 2).epsilon(1e-14));
}

TEST_CASE(
    "on random systems the Riccati value is the cost of its own gain, by the Lyapunov equation") {
  for (int seed = 0; seed < 40; ++seed) {
    const int n = 1 + (seed % 7);
    const int m = 1 + (seed % 3);
    const Table<> a(RandomRows(n, n, seed).view() / 2);
    const Table<> b = RandomRows(n, m, 100 + seed);
    const Table<> q(Eigen::MatrixXd::Identity(n, n));
    const Table<> r(0.1 * Eigen::MatrixXd::Identity(m, m));
    const auto [p, k] = SolveRiccati(a.view(), b.view(), q.view(), r.view());
    const auto cost =
        SolveLyapunov(Table<>(a.view() + b.view() * k.view()).view(),
                      Table<>(q.view() + k.view().transpose() * r.view() * k.view()).view());
    REQUIRE(cost);
    CHECK(cost->view().isApprox(p.view(), 1e-7));
  }
}

TEST_CASE(
    "a rotation has radius 1 and no Lyapunov solution, and a shear's norm is the golden ratio") {
  const Table<> rotation(Eigen::Matrix2d{{0, -1}, {1, 0}});
  CHECK(SpectralRadius(rotation.view()) == doctest::Approx(1));
  CHECK_FALSE(SolveLyapunov(rotation.view(), rotation.view()));
  CHECK(OperatorNorm(Table<>(Eigen::Matrix2d{{1, 1}, {0, 1}}).view()) ==
        doctest::Approx((1 + std::sqrt(5)) / 2));
}

}  // namespace
}  // namespace myna::testing
