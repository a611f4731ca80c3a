
#include "core/trainable.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the action is K x + k") {
  const auto policy = DrifterRig({}).Make<Policy>("linear; zero_at_origin = false");
  dynamic_cast<Trainable&>(*policy).SetParameters(std::vector<float>{1, 2, 3, 4, 10, 20});
  Table<> x(1, 2);
  x[0] << 1, -2;
  CHECK(Actions(*policy, x)[0] == Eigen::Vector2d(1 - 6 + 10, 2 - 8 + 20));
}

}  // namespace
}  // namespace myna::testing
