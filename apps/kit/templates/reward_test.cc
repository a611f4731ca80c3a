#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it finds an untrained policy apart from the expert") {
  Rig rig;
  rig.WithSystem("tunable_igs").WithExpert("cancel").WithDemonstrations(2).WithPolicy("linear");
  CHECK(Figure(rig.Make<Learner>("gail; reward = 'my_plugin'")->Iterate(), "distance") > 0);
}

}  // namespace
}  // namespace myna::testing
