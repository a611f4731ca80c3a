#include <cmath>

#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("under the expert, the tunable system at p = 1 has the closed form x / (1 + t |x| / 2)") {
  Rig rig;
  const Trajectory run = rig.WithSystem("tunable_igs").WithExpert("cancel").Play(nullptr, 1)[0];
  for (int i = 0; i < 10; ++i) {
    const double start = run.states[0][i];
    CHECK(run.states[100][i] ==
          doctest::Approx(start / (1 + (50 * std::abs(start)))).epsilon(1e-12));
  }
}

TEST_CASE("a system with no disturbance is refused") {
  CHECK(Refusal([] { DrifterRig({}).WithExpert("cancel"); }) ==
        doctest::Contains("needs a state field \"disturbance\""));
}

}  // namespace
}  // namespace myna::testing
