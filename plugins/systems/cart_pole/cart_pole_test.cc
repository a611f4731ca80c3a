
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("leaving the track or passing 12 degrees ends the episode, and that step still pays") {
  const auto cart = Rig().Make<System>("cart_pole");
  CHECK(StepFrom(*cart, {2.39, 0, 0.209, 0}, 0)->running(0));
  for (const auto& x : {std::vector{2.39, 1.0, 0.0, 0.0}, {0, 0, -0.209, -0.1}}) {
    CHECK(StepFrom(*cart, x, 0)->ending(0) == Ending::kTerminated);
    CHECK(StepFrom(*cart, x, 0)->reward(0) == 1);
  }
}

}  // namespace
}  // namespace myna::testing
