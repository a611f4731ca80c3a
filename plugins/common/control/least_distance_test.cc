#include "plugins/common/control/least_distance.h"

#include <cmath>

#include "plugins/common/control/linear_algebra.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

// Tries every set of limits as equalities, and returns the least norm that keeps the others.
double ByEnumeration(const Table<>& rows, const Eigen::VectorXd& low) {
  double least = (low.array() <= 0).all() ? 0 : INFINITY;
  for (int set = 1; set < 1 << rows.rows(); ++set) {
    std::vector<int> chosen;
    for (int i = 0; i < rows.rows(); ++i) {
      if ((set >> i) % 2 == 1) chosen.push_back(i);
    }
    const Table<> w = SolveLeastSquares(
        Table<>(rows.view()(chosen, Eigen::placeholders::all)).view(), Table<>(low(chosen)).view());
    if ((rows.view().lazyProduct(w.view()) - low).minCoeff() > -1e-9)
      least = std::min(least, w.view().norm());
  }
  return least;
}

TEST_CASE("the least distance is that which enumeration finds, however each row is scaled") {
  int infeasible = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Table<> rows = RandomRows(7, 3, seed);
    if (seed % 4 == 0) rows[6] = rows[0] + rows[1];
    Eigen::VectorXd low = RandomRows(1, 7, seed + 1000)[0];
    const double expected = ByEnumeration(rows, low);

    const Eigen::VectorXd scales = (8 * RandomRows(1, 7, seed + 2000)[0]).array().exp();
    rows.span().array().colwise() *= scales.array();
    low.array() *= scales.array();
    Table<> w(1, 3);
    const Solution solution =
        SolveLeastDistance(rows.view(), View(low), View(std::vector<double>(7, INFINITY)),
                           View(Eigen::VectorXd(1e-10 * scales)), w[0]);
    infeasible += std::isinf(expected) ? 1 : 0;
    REQUIRE(solution == (std::isinf(expected) ? Solution::kInfeasible : Solution::kOptimal));
    if (std::isfinite(expected)) CHECK(w[0].norm() == doctest::Approx(expected).epsilon(1e-8));
  }
  CHECK(infeasible > 20);
  CHECK(infeasible < 180);
}

}  // namespace
}  // namespace myna::testing
