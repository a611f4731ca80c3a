#include <cmath>

#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the policy is line 10 of Algorithm 1, and never calls the expert") {
  constexpr double kAlpha = 0.3;
  Rig rig = DrifterRig({});
  const auto learner =
      rig.WithPolicy("mlp; hidden = [4]")
          .Make<Learner>("cmile; trajectories = 8; rounds = 4; alpha = 0.3; steps = 10");
  const Table<> x = RandomRows(5, 2);
  const Eigen::MatrixXd expert = -x.view() / 4;
  Eigen::MatrixXd iterate = expert;
  for (int k = 1; k <= 4; ++k) {
    learner->Iterate();
    iterate = (1 - kAlpha) * iterate + kAlpha * Actions(*rig.context.policy, x).view();
    const double w = std::pow(1 - kAlpha, k);
    // A clone is made with no expert in reach.
    CHECK(Actions(*Clone(learner->policy(), Plugins()), x)
              .view()
              .isApprox((iterate - w * expert) / (1 - w), 1e-12));
  }
  CHECK(learner->progress() == 1);
}

TEST_CASE("a round trains on its own data, or with aggregation on all so far") {
  for (const auto& [aggregate, samples] : {std::pair{"false", 20}, {"true", 60}}) {
    Rig rig = DrifterRig({});
    const auto learner = rig.WithPolicy("linear").Make<Learner>(
        std::string("cmile; trajectories = 6; rounds = 3; steps = 1; aggregate = ") + aggregate);
    CHECK(Figure(Finish(*learner).back(), "samples") == samples);
  }
}

TEST_CASE("the extremes of alpha give the last network, and the plain mean of all") {
  for (const auto& [alpha, weights] : {std::pair{"1", std::vector{1.0}}, {"1e-300", {0.5, 0.5}}}) {
    Rig rig = DrifterRig({});
    const auto learner = rig.WithPolicy("linear").Make<Learner>(
        std::string("cmile; trajectories = 2; steps = 1; alpha = ") + alpha);
    Finish(*learner);
    CHECK(OptionType<std::vector<double>>::Read(*learner->policy().config().Find("weights")) ==
          weights);
  }
}

}  // namespace
}  // namespace myna::testing
