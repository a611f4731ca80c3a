#include <cmath>

#include "core/reward.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE(
    "whitened, a reward of norm 1 has mean 0 and its even share of the variance on the expert's "
    "own visits") {
  const Spaces spaces{Space::Unbounded(3), Space::Unbounded(3)};
  const auto reward =
      Plugins().Make<Reward>(Spec("kernel; hidden = [32, 16]"), {.spaces = &spaces});
  const Table<float> expert(RandomRows(500, 3).view());
  const Table<float> other(RandomRows(500, 3, 1).view());
  const Visits own{.observations = expert.view(), .actions = expert.view(), .absorbed = 0};
  reward->Prepare(own);
  reward->Ascend({.observations = other.view(), .actions = expert.view(), .absorbed = 0},
                 {.steps = 0, .mu = 1e-9});
  const auto rewards = reward->Ascend(own, {.rate = 1e-12}).rewards;
  CHECK(std::abs(View(rewards).mean()) < 1e-4);
  // All 16 features have a mean square of 1 together, and whitening shares it out evenly.
  CHECK(View(rewards).norm() / std::sqrt(500) == doctest::Approx(0.25).epsilon(0.03));
}

}  // namespace
}  // namespace myna::testing
