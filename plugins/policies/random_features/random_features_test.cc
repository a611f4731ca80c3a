#include "core/trainable.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE(
    "its action is linear in its parameters, which are one weight for each feature and a bias") {
  const Spaces spaces{Space::Unbounded(3), Space::Unbounded(1)};
  const auto policy =
      Plugins().Make<Policy>(Spec("random_features; hidden = [9, 20]"), {.spaces = &spaces});
  auto& trainable = dynamic_cast<Trainable&>(*policy);
  REQUIRE(trainable.parameter_count() == 21);
  const auto act = [&](const Table<>& parameters) {
    trainable.SetParameters(Table<float>(parameters.view()).values());
    return Actions(*policy, RandomRows(30, 3));
  };
  const Table<> a = RandomRows(1, 21, 1);
  const Table<> b = RandomRows(1, 21, 2);
  CHECK(act(Table<>(a.view() - 2 * b.view()))
            .view()
            .isApprox(act(a).view() - 2 * act(b).view(), 1e-5));
  CHECK(act(a).view().maxCoeff() > act(a).view().minCoeff() + 1);
}

}  // namespace
}  // namespace myna::testing
