#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE(
    "it is zero for the expert's own law, grows with the error, and is in proportion to kappa") {
  const Rig rig = DrifterRig({});
  const auto distance = [&](double gain, const char* spec = "r_distance") {
    return NumberAt(Findings(rig, spec, Feedback(rig, -gain * Eigen::Matrix2d::Identity()).get()),
                    "value");
  };
  CHECK(distance(0.25) < 1e-4);
  CHECK(distance(0.2) > 0.1);
  CHECK(distance(0.1) > 2 * distance(0.2));
  CHECK(distance(0.1, "r_distance; kappa = 3") == doctest::Approx(3 * distance(0.1)));
  CHECK(std::isinf(distance(-1e4)));
}

}  // namespace
}  // namespace myna::testing
