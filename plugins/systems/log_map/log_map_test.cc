#include <cmath>

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("a step follows the paper's equation") {
  Rig rig;
  rig.WithSystem("log_map; horizon = 3").WithPolicy("linear");
  for (const Trajectory& run : rig.Play(rig.context.policy, 8)) {
    const VectorView x = run.states[1];
    const VectorView u = run.actions[1];
    CHECK(run.states[2][0] == doctest::Approx(std::log(1 + (x[0] * x[0])) + u[0]).epsilon(1e-12));
  }
}

}  // namespace
}  // namespace myna::testing
