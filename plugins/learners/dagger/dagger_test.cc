#include <cmath>

#include "core/trainable.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("each round adds exactly its new labels, while the expert's share falls") {
  Rig rig = DrifterRig({});
  const auto learner = rig.WithPolicy("linear").Make<Learner>(
      "dagger; trajectories = 7; rounds = 3; alpha = 0.15; steps = 5; final_steps = 40");
  const auto rounds = Finish(*learner);
  REQUIRE(rounds.size() == 3);
  const std::vector samples{20, 40, 70};
  for (int k = 0; k < 3; ++k) {
    CHECK(Figure(rounds[k], "samples") == samples[k]);
    CHECK(Figure(rounds[k], "expert_weight") == doctest::Approx(std::pow(0.85, k)));
  }
  CHECK(learner->cost().expert_queries == 70);
  CHECK(learner->cost().optimizer_steps == 50);
}

TEST_CASE("later rounds learn from the states that the learner visits") {
  // A policy that cannot move keeps pushing one way, and only its own rollouts see where that
  // leads.
  Rig rig = DrifterRig({.horizon = 200});
  dynamic_cast<Trainable&>(
      *rig.WithPolicy("linear; normalize = false; zero_at_origin = false").context.policy)
      .SetParameters(std::vector<float>{0, 0, 0, 0, 0, 1});
  const auto rounds = Finish(*rig.Make<Learner>(
      "dagger; loss = 'norm'; trajectories = 2; alpha = 1; state_cap = inf; epochs = "
      "10; batch_size = 400; learning_rate = 1e-12"));
  CHECK(Figure(rounds[0], "loss") == doctest::Approx(1).epsilon(0.05));
  // Half the samples lie along t (1, 1), where the label is −t (1, 1) / 4: a mean error near 36.
  CHECK(Figure(rounds[1], "loss") == doctest::Approx(18.5).epsilon(0.05));
}

TEST_CASE("training episodes that diverge are reported") {
  Rig rig = DrifterRig({.horizon = 100, .growth = 10});
  const auto learner = rig.WithPolicy("mlp").Make<Learner>("dagger; trajectories = 3; steps = 2");
  Finish(*learner);
  CHECK(learner->warnings() == std::vector<std::string>{"3 of 3 training episodes diverged."});
}

}  // namespace
}  // namespace myna::testing
