
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("the wall stops the car, speed is limited, and the goal counts only going right") {
  const auto car = Rig().Make<System>("mountain_car");
  CHECK(StepFrom(*car, {-1.19, -0.05}, 0)->states()[0] == Eigen::Vector2d(-1.2, 0));
  CHECK(StepFrom(*car, {-0.8, 0.07}, 2)->states()[0][1] == 0.07);
  CHECK(StepFrom(*car, {0.49, 0.03}, 1)->ending(0) == Ending::kTerminated);
  CHECK(StepFrom(*car, {0.58, -0.03}, 1)->running(0));
}

}  // namespace
}  // namespace myna::testing
