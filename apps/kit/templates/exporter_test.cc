#include "core/exporter.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it lists a gain") {
  Rig rig;
  const auto policy = Feedback(rig.WithSystem("pendulum"), Eigen::RowVector3d(1, 2, 3));
  CHECK(rig.Make<Exporter>("my_plugin")->Export({.policy = *policy, .name = "k"}) == "1 2 3\n");
}

}  // namespace
}  // namespace myna::testing
