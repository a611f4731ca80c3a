#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it takes one step in each round") {
  Rig rig;
  rig.WithSystem("cart_pole").WithPolicy("linear");
  const auto learner = rig.Make<Learner>("rl; rounds = 3; optimizer = 'my_plugin'");
  Finish(*learner);
  CHECK(learner->cost().optimizer_steps == 3);
}

}  // namespace
}  // namespace myna::testing
