#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it brings a pendulum to rest") {
  Rig rig;
  const Trajectory swing = rig.WithSystem("pendulum").WithExpert("my_plugin").Play(nullptr, 1)[0];
  CHECK(std::abs(swing.state(swing.steps())[1]) < 0.01);
}

}  // namespace
}  // namespace myna::testing
