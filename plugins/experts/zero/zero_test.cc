
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("under it a system follows its own drift") {
  const Trajectory run = DrifterRig({.growth = 0.5}).WithExpert("zero").Play(nullptr, 1)[0];
  CHECK(run.states[10] == run.states[0] / 1024);
}

}  // namespace
}  // namespace myna::testing
