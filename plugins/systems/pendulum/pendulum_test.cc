#include <numbers>

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("the cost and the state wrap the angle, and speed is limited") {
  const auto pendulum = Rig().Make<System>("pendulum");
  const auto batch = StepFrom(*pendulum, {(2 * std::numbers::pi) + 1, 8}, 2);
  CHECK(batch->reward(0) == doctest::Approx(-(1 + 6.4 + 0.004)));
  CHECK(batch->states()[0].isApprox(Eigen::Vector2d(1.4, 8)));
}

}  // namespace
}  // namespace myna::testing
