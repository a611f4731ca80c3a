#include <cmath>

#include "core/reward.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("unwhitened, its distance is the Gaussian kernel's maximum mean discrepancy") {
  const Spaces spaces{Space::Unbounded(1), Space::Discrete(2)};
  const auto reward = Plugins().Make<Reward>(
      Spec("fourier; actions = false; ridge = 1e6; features = 1000"), {.spaces = &spaces});
  const Table<float> expert(RandomRows(4000, 1).view());
  const Table<float> shifted(expert.view().array() + 1);
  const Table<float> actions(4000, 1);
  reward->Prepare({.observations = expert.view(), .actions = actions.view(), .absorbed = 0});
  const double distance =
      reward->Ascend({.observations = shifted.view(), .actions = actions.view(), .absorbed = 0}, {})
          .distance;
  // Between unit normals whose means are d apart, the kernel's mean is exp(−d² / 6) / √3.
  const double within = 1 / std::sqrt(3);
  CHECK(distance == doctest::Approx(std::sqrt(2 * within * (1 - std::exp(-1.0 / 6)) / (1 - within)))
                        .epsilon(0.03));
}

}  // namespace
}  // namespace myna::testing
