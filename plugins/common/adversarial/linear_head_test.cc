
#include "plugins/common/adversarial/linear_head.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("many ascent steps reach the closed form, inside the ball and on it, where J vanishes") {
  for (const double size : {0.1, 3.0}) {
    const std::vector gap{0.6 * size, -0.8 * size};
    const Eigen::Vector2d expected = std::min(size / 0.3, 1.0) * Eigen::Vector2d(0.6, -0.8);
    for (const int steps : {0, 50}) {
      LinearHead head(2);
      CHECK(head.Ascend(View(gap), 0, 0, {.steps = steps}).stationarity ==
            doctest::Approx(std::min(size * size, 1.0)));
      CHECK(head.weights().isApprox(expected));
      CHECK(head.Ascend(View(gap), 0, 0, {}).stationarity < 1e-20);
    }
  }
}

}  // namespace
}  // namespace myna::testing
