#include <cmath>

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("a step follows the paper's equation") {
  Rig rig;
  rig.WithSystem("piecewise_linear; horizon = 3").WithPolicy("linear");
  for (const Trajectory& run : rig.Play(rig.context.policy, 8)) {
    const VectorView x = run.states[1];
    const VectorView u = run.actions[1];
    CHECK(run.states[2][0] ==
          doctest::Approx(((x[0] >= 0 ? 0.8 : 0.4) * x[0]) + (0.3 * x[1]) + u[0]).epsilon(1e-12));
  }
}

}  // namespace
}  // namespace myna::testing
