#include <cmath>

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("on a scalar loop the discrepancy and both bounds have closed forms") {
  Rig rig;
  rig.WithSystem("linear; a = 0.5; b = 2; horizon = 30").WithExpert("zero");
  // The policy's loop is 0.75, so from a start of size s the loss is s and the discrepancy (4 − 2)
  // s.
  const Config found =
      Findings(rig, "discrepancy_bound", Feedback(rig, Eigen::Matrix<double, 1, 1>(0.125)).get());
  const double loss = NumberAt(found, "loss");
  CHECK(NumberAt(found, "value") == doctest::Approx(2 * loss).epsilon(1e-3));
  CHECK(NumberAt(found, "igs_bound") == doctest::Approx(4 * 2 * loss));
  CHECK(NumberAt(found, "igs_bound_holds") == 1);
  // L = 0.5 is f's, and B = 1 is g's, whose action is in units that make it so.
  CHECK(NumberAt(found, "gronwall_bound") == doctest::Approx(loss * (std::pow(1.5, 30) - 1) / 0.5));
}

TEST_CASE("a policy that diverges gives infinity, and no NaN") {
  Rig rig;
  rig.WithSystem("linear; a = 0.5; b = 1").WithExpert("zero");
  const Config found =
      Findings(rig, "discrepancy_bound", Feedback(rig, Eigen::Matrix<double, 1, 1>(9)).get());
  for (const char* key : {"value", "igs_bound", "gronwall_bound"})
    CHECK(std::isinf(NumberAt(found, key)));
}

}  // namespace
}  // namespace myna::testing
