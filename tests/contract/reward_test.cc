#include "core/reward.h"

#include <cmath>

#include "core/parallel.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

struct Duel {
  explicit Duel(const std::string& spec)
      : reward(Plugins().Make<Reward>(Spec(spec), {.spaces = &spaces})) {
    reward->Prepare({.observations = observations.view(),
                     .actions = Table<float>(1500, 1).view(),
                     .absorbed = 0.5});
  }

  // The learner sees what the expert did, but takes the other action in its first rows.
  Reward::Response Against(int other_actions, double absorbed) const {
    Table<float> actions(1500, 1);
    actions.span().topRows(other_actions).setOnes();
    return reward->Ascend(
        {.observations = observations.view(), .actions = actions.view(), .absorbed = absorbed}, {});
  }

  Spaces spaces{Space::Unbounded(3), Space::Discrete(2)};
  Table<float> observations{RandomRows(1500, 3).view()};
  std::unique_ptr<Reward> reward;
};

TEST_CASE("a reward prefers the expert's action, unless it is blind to actions" *
          Cure("A higher reward must be more like the expert, and must look at the actions.")) {
  for (const std::string& name : Every(Reward::kKind)) {
    CAPTURE(name);
    const auto seeing = Duel(name).Against(700, 0.5);
    CHECK(View(seeing.rewards).head(700).mean() < View(seeing.rewards).tail(800).mean());
    if (const std::string blind = WithAny(Reward::kKind, name, {"actions = false"}); blind != name)
      CHECK(Duel(blind).Against(700, 0.5).rewards == Duel(blind).Against(0, 0.5).rewards);
    CHECK(Duel(name).Against(0, 0.5).distance < seeing.distance / 3);
  }
}

TEST_CASE("a reward tells apart two clouds with the same mean, as no linear reward could" *
          Cure("The class needs features that are not linear.")) {
  for (const std::string& name : Every(Reward::kKind)) {
    CAPTURE(name);
    const Spaces spaces{Space::Unbounded(2), Space::Discrete(2)};
    const auto reward = Plugins().Make<Reward>(Spec(name), {.spaces = &spaces});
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
}

TEST_CASE("a reward pays for ending an episode only if the expert ends sooner" *
          Cure("The absorbing state's reward must follow the expert's absorbed share less the "
               "learner's.")) {
  for (const std::string& name : Every(Reward::kKind)) {
    CAPTURE(name);
    CHECK(Duel(name).Against(0, 0.2).absorbing > 0);
    CHECK(Duel(name).Against(0, 0.8).absorbing < 0);
  }
}

TEST_CASE("a reward's distance is zero from itself, grows with a shift, and is the same each time" *
          Cure("Distance must start afresh each time.")) {
  for (const std::string& name : Every(Reward::kKind)) {
    CAPTURE(name);
    const Duel duel(name);
    const Table<float> actions(1500, 1);
    const auto distance = [&](float shift) {
      const Table<float> moved(duel.observations.view().array() + shift);
      return duel.reward->Distance(
          {.observations = duel.observations.view(), .actions = actions.view(), .absorbed = 0},
          {.observations = moved.view(), .actions = actions.view(), .absorbed = 0});
    };
    const double near = distance(0.2F);
    CHECK(distance(0) == 0);
    CHECK(near > 0);
    CHECK(distance(1) > 1.5 * near);
    CHECK(distance(0.2F) == near);
  }
}

TEST_CASE("a closed form pays what endless ascent does" *
          Cure("BestResponse must be the point that Ascend converges to.")) {
  for (const std::string& name : Every(Reward::kKind)) {
    CAPTURE(name);
    const Duel duel(name);
    const auto* closed = dynamic_cast<const ClosedForm*>(duel.reward.get());
    if (closed == nullptr) continue;
    duel.Against(100, 0.4);
    const Payoff best = closed->BestResponse({});
    for (int k = 0; k < 30; ++k) duel.Against(100, 0.4);
    CHECK(View(duel.Against(100, 0.4).rewards).isApprox(View(best.rewards), 1e-5));
    CHECK(duel.Against(100, 0.4).absorbing == doctest::Approx(best.absorbing));
  }
}

TEST_CASE("a reward that is saved and loaded, on other threads, carries on bit for bit" *
          Cure("Save and Load must cover everything that changes after construction, and sums must "
               "not depend on the threads.")) {
  for (const std::string& name : Every(Reward::kKind)) {
    CAPTURE(name);
    SetThreads(1);
    const Duel unbroken(name);
    unbroken.Against(700, 0.1);
    const Archive state;
    unbroken.reward->Save(state);
    const auto expected = unbroken.Against(300, 0.2).rewards;
    SetThreads(2);
    const Duel resumed(name);
    resumed.reward->Load(state);
    CHECK(resumed.Against(300, 0.2).rewards == expected);
  }
}

}  // namespace
}  // namespace myna::testing
