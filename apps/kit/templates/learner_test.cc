#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it asks the expert for the trajectories that it is allowed") {
  Rig rig;
  rig.WithSystem("tunable_igs").WithExpert("cancel").WithPolicy("linear");
  const auto learner = rig.Make<Learner>("my_plugin; trajectories = 6; rounds = 2");
  CHECK(Finish(*learner).size() == 2);
  CHECK(learner->cost().expert_trajectories == 6);
}

}  // namespace
}  // namespace myna::testing
