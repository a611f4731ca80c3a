#include "core/trainable.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it has the parameters of its layers") {
  Rig rig;
  rig.WithSystem("pendulum").WithPolicy("my_plugin; width = 2");
  CHECK(dynamic_cast<Trainable&>(*rig.context.policy).parameter_count() == 16 + 10 + 3);
}

}  // namespace
}  // namespace myna::testing
