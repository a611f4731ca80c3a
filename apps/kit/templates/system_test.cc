#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("a heavier cart speeds up less") {
  const auto cart = Rig().Make<System>("my_plugin; mass = 2");
  CHECK(StepFrom(*cart, {0, 0}, 1)->states()(0, 1) == doctest::Approx(0.05));
}

}  // namespace
}  // namespace myna::testing
