#include <cmath>

#include "core/reward.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it tells apart two clouds with the same mean, as no linear reward could") {
  const Spaces spaces{Space::Unbounded(2), Space::Discrete(2)};
  const auto reward = Plugins().Make<Reward>(Spec("fourier"), {.spaces = &spaces});
  const Table<float> expert(RandomRows(2000, 2).view());
  const Table<float> learner(2.5 * RandomRows(2000, 2, 1).view());
  const Table<float> actions(2000, 1);
  reward->Prepare({.observations = expert.view(), .actions = actions.view(), .absorbed = 0});
  const auto response = reward->Ascend(
      {.observations = learner.view(), .actions = actions.view(), .absorbed = 0}, {.steps = 5});
  const Eigen::ArrayXd radius = learner.view().rowwise().norm().cast<double>();
  const Eigen::ArrayXd rewards = View(response.rewards);
  CHECK(((radius - radius.mean()) * rewards).mean() <
        -0.7 * std::sqrt((radius - radius.mean()).square().mean() *
                         (rewards - rewards.mean()).square().mean()));
}

}  // namespace
}  // namespace myna::testing
