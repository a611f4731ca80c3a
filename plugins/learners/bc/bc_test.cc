#include <algorithm>

#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("cloning recovers a linear expert") {
  Rig rig = DrifterRig({});
  const auto learner =
      rig.WithPolicy("linear").Make<Learner>("bc; trajectories = 20; steps = 3000");
  Finish(*learner);
  const Table<> x = RandomRows(10, 2);
  CHECK(Actions(learner->policy(), x).view().isApprox(-x.view() / 4, 1e-4));
}

TEST_CASE("an epoch drops its partial batch, and cutting the fit into rounds changes no bit") {
  const auto fit = [](const std::string& rounds) {
    Rig rig = DrifterRig({});
    const auto learner = rig.WithPolicy("mlp").Make<Learner>(
        "bc; trajectories = 10; batch_size = 30; epochs = 7; rounds = " + rounds);
    Finish(*learner);
    CHECK(learner->cost().optimizer_steps == 21);
    CHECK(learner->cost().expert_queries == 100);
    return Actions(learner->policy(), RandomRows(3, 2));
  };
  CHECK(Same(fit("1"), fit("5")));
  CHECK(Same(fit("1"), fit("50")));
}

TEST_CASE("with a holdout, a fit that stalls stops early and returns its best round's policy") {
  Rig rig;
  rig.WithSystem("tunable_igs; horizon = 3").WithExpert("cancel").WithPolicy("mlp");
  const auto learner = rig.Make<Learner>(
      "bc; trajectories = 20; holdout = 0.25; patience = 3; steps = 2000; rounds = 200");
  std::vector<double> losses;
  std::vector<std::unique_ptr<Policy>> policies;
  while (learner->progress() < 1) {
    const Figures figures = learner->Iterate();
    CHECK(Figure(figures, "samples") == 15 * 3);
    losses.push_back(Figure(figures, "holdout_loss"));
    policies.push_back(Clone(learner->policy(), Plugins()));
  }
  const size_t best = std::ranges::min_element(losses) - losses.begin();
  CHECK(losses.size() == best + 4);
  CHECK(SameState(learner->policy(), *policies[best]));
  CHECK(learner->cost().optimizer_steps == 10 * std::ssize(losses));
  CHECK(learner->cost().expert_trajectories == 20);
}

}  // namespace
}  // namespace myna::testing
