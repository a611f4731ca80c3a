#include <cmath>

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

double Energy(const VectorView& x) {
  const double c = std::cos(x[1]);
  const double kinetic =
      ((3.5 + c) * x[2] * x[2] / 2) + ((1.25 + (c / 2)) * x[2] * x[3]) + (1.25 * x[3] * x[3] / 2);
  return kinetic - (14.7 * std::cos(x[0])) - (4.9 * std::cos(x[0] + x[1]));
}

TEST_CASE("with no torque it keeps its energy, and the step that reaches the goal pays nothing") {
  const auto acrobot = Rig().Make<System>("acrobot");
  const std::vector x{0.5, -0.7, 0.3, 0.4};
  CHECK(Energy(StepFrom(*acrobot, x, 1)->states()[0]) ==
        doctest::Approx(Energy(View(x))).epsilon(1e-3));
  const auto up = StepFrom(*acrobot, {3, 0, 0, 0}, 1);
  CHECK(up->ending(0) == Ending::kTerminated);
  CHECK(up->reward(0) == 0);
}

}  // namespace
}  // namespace myna::testing
