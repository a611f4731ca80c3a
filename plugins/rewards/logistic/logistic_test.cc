#include <cmath>

#include "core/reward.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("between two normals its logit nears their log density ratio") {
  const Spaces spaces{Space::Unbounded(1), Space::Unbounded(1)};
  const auto reward = Plugins().Make<Reward>(Spec("logistic; actions = false; batch_size = 2048"),
                                             {.spaces = &spaces});
  const Table<float> expert(RandomRows(16000, 1).view().array() + 1);
  const Table<float> learner(RandomRows(16000, 1, 1).view());
  reward->Prepare({.observations = expert.view(), .actions = expert.view(), .absorbed = 0});
  const auto response = reward->Ascend(
      {.observations = learner.view(), .actions = learner.view(), .absorbed = 0}, {.steps = 20});
  // −log(1 − D) = log(1 + exp(x − 1/2)), less its value where D is a half.
  const Eigen::ArrayXd expected =
      ((learner.view().col(0).cast<double>().array() - 0.5).exp().log1p()) - std::log(2);
  CHECK((View(response.rewards).array() - expected).abs().mean() < 0.04);
}

}  // namespace
}  // namespace myna::testing
