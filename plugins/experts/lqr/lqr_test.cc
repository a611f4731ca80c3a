#include <cmath>

#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

using doctest::Contains;

TEST_CASE("the scalar regulator has its closed form, and nu scales Q") {
  Rig rig;
  const Trajectory run = rig.WithSystem("linear; a = 2; b = 1; q = 100")
                             .WithExpert("lqr; nu = 0.01")
                             .Play(nullptr, 1)[0];
  CHECK(run.labels[0][0] == doctest::Approx(-run.states[0][0] * (1 + std::sqrt(5)) / 2));
}

TEST_CASE("what no regulator can stabilize is refused, with the cause") {
  const auto refusal = [](const std::string& options) {
    return Refusal([&] { Rig().WithSystem("linear; " + options).WithExpert("lqr"); });
  };
  CHECK(refusal("a = [[2, 0], [0, 0.5]]; b = [0, 1]") == Contains("not stabilizable"));
  CHECK(refusal("a = [[1, 0], [0, 1]]; b = [1, 1]") == Contains("not stabilizable"));
  CHECK(refusal("a = [[2, 0], [0, 0.5]]; b = [1, 1]; q = [0, 1]") == Contains("system.q"));
  CHECK(refusal("a = [[2, 0], [0, 0.5]]; b = [1, 0]") == "");
  CHECK(Refusal([] { DrifterRig({}).WithExpert("lqr"); }) == Contains("needs linear dynamics"));
}

}  // namespace
}  // namespace myna::testing
