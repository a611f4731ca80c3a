#include <cmath>

#include "core/trainable.h"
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

// Runs CMILe on the drifter, with a linear policy that starts at zero, and returns the rounds.
std::vector<Figures> Rounds(const std::string& options) {
  Rig rig = DrifterRig({});
  rig.WithPolicy("linear; normalize = false; bias = false");
  dynamic_cast<Trainable&>(*rig.context.policy).SetParameters(std::vector<float>(4));
  return Finish(*rig.Make<Learner>("cmile; trajectories = 30; rounds = 3; " + options));
}

TEST_CASE("the ball holds each later fit to its radius") {
  const auto rounds = Rounds("steps = 30; trust_region = 'ball'; trust_radius = 0.01");
  CHECK(Figure(rounds[0], "trust_distance") > 0.05);
  CHECK(Figure(rounds[1], "trust_distance") == doctest::Approx(0.01));
}

TEST_CASE("the explicit trust region binds at its radius, and the last is line 8 of Algorithm 1") {
  // Behind a network that is still far off, the last policy is far from the expert.
  Rig rig = DrifterRig({});
  rig.WithPolicy("linear; normalize = false; bias = false");
  const auto learner = rig.Make<Learner>(
      "cmile; trajectories = 30; rounds = 3; alpha = 0.6; steps = 3000; learning_rate = 0.01; "
      "aggregate = false; loss = 'norm'; trust_region = 'explicit'; trust_radius = 0.02");
  CHECK(Figure(learner->Iterate(), "trust_radius") == 0);
  const Archive state;
  learner->Save(state);
  Archive(state).Put("mixture.members.0.layers.0.weights", Table<float>(2, 2));
  learner->Load(state);

  CHECK(Figure(learner->Iterate(), "trust_distance") == doctest::Approx(0.02).epsilon(0.002));
  double error = 0;
  const auto last =
      Rollout(*rig.context.system,
              {.policy = &learner->policy(), .expert = rig.context.expert, .expert_weight = 0.16},
              {.stream = Random(0, "train"), .first = 20, .count = 10});
  for (const Trajectory& run : last)
    error += (run.actions.view() - run.labels.view()).rowwise().norm().mean() / 10;
  CHECK(Figure(learner->Iterate(), "trust_radius") ==
        doctest::Approx(std::pow(0.4, 3) / 0.6 * error));
}

TEST_CASE("with aggregation, line 8 measures the present mixture on every round's data") {
  Rig rig = DrifterRig({});
  const auto learner = rig.WithPolicy("mlp; hidden = [4]")
                           .Make<Learner>(
                               "cmile; trajectories = 8; rounds = 4; alpha = 0.3; steps = 10; "
                               "loss = 'norm'; trust_region = 'explicit'");
  std::vector<Trajectory> data;
  std::unique_ptr<Policy> last;
  double radius = 0;
  for (int k = 0; k < 4; ++k) {
    last = Clone(learner->policy(), Plugins());
    std::ranges::move(
        Rollout(
            *rig.context.system,
            {.policy = last.get(), .expert = rig.context.expert, .expert_weight = std::pow(0.7, k)},
            {.stream = Random(0, "train"), .first = 2L * k, .count = 2}),
        std::back_inserter(data));
    radius = Figure(learner->Iterate(), "trust_radius");
  }
  double error = 0;
  for (const Trajectory& run : data) {
    const Table<> x(run.observations.view().topRows(run.steps()));
    error += (Actions(*last, x).view() - run.labels.view()).rowwise().norm().mean() / 8;
  }
  CHECK(radius == doctest::Approx(std::pow(0.7, 4) / 0.3 * (1 - std::pow(0.7, 3)) * error));
}

TEST_CASE("a penalty or dual ascent enforces a rate that the expert itself does not meet") {
  const auto worst = [](const std::string& options) {
    return Rounds(
               "steps = 2000; alpha = 0.9; certificate = {name = 'quadratic', matrix = 1, rate = "
               "0.5}; " +
               options)
        .back();
  };
  CHECK(Figure(worst("penalty = 0"), "violation_share") > 0.5);
  CHECK(Figure(worst("penalty = 100"), "worst_ratio") < 0.505);
  const Figures ascended = worst("penalty = 0; constraint = 'dual_ascent'");
  CHECK(Figure(ascended, "multiplier") > 1);
  CHECK(Figure(ascended, "worst_ratio") < 0.505);
}

}  // namespace
}  // namespace myna::testing
