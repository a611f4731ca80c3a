
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it learns to balance the pole") {
  Rig rig;
  const auto learner =
      rig.WithSystem("cart_pole").WithPolicy("mlp").Make<Learner>("rl; rounds = 20");
  CHECK(Figure(Finish(*learner).front(), "return") < 50);
  for (const Trajectory& run : rig.Play(&learner->policy(), 10)) CHECK(run.steps() > 400);
}

TEST_CASE("a system with no reward is refused, with what would work") {
  CHECK(Refusal([] { Rig().WithSystem("tunable_igs").WithPolicy("mlp").Make<Learner>("rl"); }) ==
        doctest::Contains("dagger"));
}

}  // namespace
}  // namespace myna::testing
