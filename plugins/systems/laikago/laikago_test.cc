#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it starts with each foot below its shoulder, and hides the feet that swing") {
  const auto robot = Rig().Make<System>("laikago; velocities = true");
  const auto batch = robot->Start(1);
  batch->Reset(0, Random(0, "test"));
  REQUIRE(batch->observations().cols() == 20);
  CHECK(batch->observations()[0].segment<3>(2).isApprox(Eigen::Vector3d(0.21935, -0.1245, -0.4),
                                                        1e-4));
  for (int tick = 0; tick < 5; ++tick) batch->Step(Table<>(1, 12).view());
  CHECK(batch->observations()[0].segment<3>(2).isZero());
  CHECK_FALSE(batch->observations()[0].segment<3>(5).isZero());
}

TEST_CASE("with no force on its feet it falls, which is not a divergence") {
  const auto robot = Rig().Make<System>("laikago");
  const auto batch = robot->Start(1);
  batch->Reset(0, Random(0, "test"));
  while (batch->running(0)) batch->Step(Table<>(1, 12).view());
  CHECK(batch->ending(0) == Ending::kTerminated);
  CHECK(batch->steps(0) < 50);
}

}  // namespace
}  // namespace myna::testing
