#include <cmath>

#include "core/formatted.h"
#include "core/reward.h"
#include "core/simple_system.h"
#include "core/trainable.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

// Pumps energy into the car up to a level short of the goal, and holds it there.
class Swinger final : public FeedbackExpert {
 public:
  void Act(VectorView x, VectorSpan action) const override {
    const bool enough = (x[1] * x[1] / 2) + (0.0025 / 3 * std::sin(3 * x[0])) > 2e-4;
    action[0] = enough ? 1 : (x[1] > 0 ? 2 : 0);
  }
};

TEST_CASE("from a demonstrator that swings for ever, it does not reach the goal") {
  Rig rig;
  rig.WithSystem("mountain_car")
      .WithExpert(std::make_unique<Swinger>())
      .WithDemonstrations(20)
      .WithPolicy("mlp");
  const auto learner = rig.Make<Learner>("gail");
  Finish(*learner);
  for (const Trajectory& run : rig.Play(&learner->policy(), 20)) {
    CHECK(run.ending == Ending::kTruncated);
    CHECK(run.states.view().col(1).maxCoeff() > 0.03);  // It does swing.
  }
}

// Pumps the acrobot only while its tip's energy is well short of the bar.
class Dawdler final : public FeedbackExpert {
 public:
  void Act(VectorView x, VectorSpan action) const override {
    const double kinetic = ((3.5 + std::cos(x[1])) * x[2] * x[2] / 2) +
                           ((1.25 + (std::cos(x[1]) / 2)) * x[2] * x[3]) + (1.25 * x[3] * x[3] / 2);
    const double potential = -(14.7 * std::cos(x[0])) - (4.9 * std::cos(x[0] + x[1]));
    action[0] = kinetic + potential > -8 ? 1 : (x[3] > 0 ? 2 : 0);
  }
};

TEST_CASE("nor does it lift the acrobot over the bar") {
  Rig rig;
  rig.WithSystem("acrobot")
      .WithExpert(std::make_unique<Dawdler>())
      .WithDemonstrations(20)
      .WithPolicy("mlp");
  const auto learner = rig.Make<Learner>("gail");
  Finish(*learner);
  for (const Trajectory& run : rig.Play(&learner->policy(), 20)) {
    CHECK(run.ending == Ending::kTruncated);
    CHECK(run.states.view().col(3).maxCoeff() > 1);
  }
}

TEST_CASE("from one that always pushes left, it drops the pole, whatever the reward and the form") {
  for (const std::string& reward : Plugins().Names(Reward::kKind)) {
    for (const char* continuing : {"false", "true"}) {
      CAPTURE(reward);
      Rig rig;
      rig.WithSystem("cart_pole").WithExpert("zero").WithDemonstrations(20).WithPolicy("mlp");
      const auto learner = rig.Make<Learner>(
          Formatted("gail; rounds = 15; reward = '{}'; continuing = {}", reward, continuing));
      Finish(*learner);
      for (const Trajectory& run : rig.Play(&learner->policy(), 20)) CHECK(run.steps() < 15);
    }
  }
}

TEST_CASE("from one that never falls, no reward teaches it to fall sooner on the way") {
  struct Balancer final : FeedbackExpert {
    void Act(VectorView x, VectorSpan action) const override {
      action[0] = (0.1 * x[0]) + (0.3 * x[1]) + (3 * x[2]) + x[3] > 0 ? 1 : 0;
    }
  };
  for (const std::string& reward : Plugins().Names(Reward::kKind)) {
    CAPTURE(reward);
    Rig rig;
    rig.WithSystem("cart_pole")
        .WithExpert(std::make_unique<Balancer>())
        .WithDemonstrations(4)
        .WithPolicy("mlp");
    const auto rounds = Finish(*rig.Make<Learner>("gail; rounds = 8; reward = '" + reward + "'"));
    for (const Figures& round : rounds)
      CHECK(Figure(round, "absorbed") < Figure(rounds[0], "absorbed") + 0.01);
  }
}

TEST_CASE("it returns the running mean of its iterates") {
  Rig rig = DrifterRig({});
  const auto learner =
      rig.WithDemonstrations(2).WithPolicy("linear").Make<Learner>("gail; averaging = 1");
  const auto parameters = [](const Policy& policy) {
    return Eigen::VectorXf::Map(dynamic_cast<const Trainable&>(policy).parameters().data(), 6)
        .eval();
  };
  Eigen::VectorXf sum = Eigen::VectorXf::Zero(6);
  for (int round = 0; round < 3; ++round) {
    learner->Iterate();
    sum += parameters(*rig.context.policy);
  }
  CHECK(parameters(learner->policy()).isApprox(sum / 3));
}

TEST_CASE("the system's own reward changes no bit") {
  struct Paid final : SimpleSystem {
    explicit Paid(double pay) : SimpleSystem(2, Space::Unbounded(2), 10), pay(pay) {}
    void Begin(Random& random, VectorSpan x) const override { random.Normal(x); }
    Outcome Step(VectorView x, VectorView u, Random& /*random*/, VectorSpan next) const override {
      next = x + u;
      return {.reward = pay * x[0], .terminated = next.norm() > 3};
    }
    double pay;
  };
  const auto learn = [](double pay) {
    Rig rig;
    rig.WithSystem(std::make_unique<Paid>(pay))
        .WithExpert(std::make_unique<Damper>())
        .WithDemonstrations(5)
        .WithPolicy("mlp");
    const auto learner = rig.Make<Learner>("gail; rounds = 2");
    Finish(*learner);
    return Actions(learner->policy(), RandomRows(4, 2));
  };
  CHECK(Same(learn(1), learn(-7)));
}

TEST_CASE(
    "J and I are running minima that fall as it learns, and I is the closed form's own slope") {
  const auto learn = [](const char* spec) {
    Rig rig;
    return Finish(*rig.WithSystem("mountain_car")
                       .WithExpert(std::make_unique<Swinger>())
                       .WithDemonstrations(50)
                       .WithPolicy("mlp")
                       .Make<Learner>(spec));
  };
  const auto rounds = learn("gail; rounds = 20");
  double least = INFINITY;
  for (const Figures& round : rounds) {
    least = std::min(least,
                     Figure(round, "reward_stationarity") + Figure(round, "policy_stationarity"));
    CHECK(Figure(round, "J_N") == least);
  }
  for (const char* name : {"J_N", "I_N"})
    CHECK(Figure(rounds.back(), name) < Figure(rounds.front(), name) / 3);
  CHECK(Figure(rounds.front(), "I_N") ==
        doctest::Approx(
            Figure(learn("gail; rounds = 1; ascent_steps = 0").front(), "policy_stationarity")));
}

TEST_CASE("the closed form of a reward that has none is refused") {
  for (const std::string name : {"neural", "logistic"}) {
    CHECK(Refusal([&] {
            DrifterRig({}).WithDemonstrations(1).WithPolicy("mlp").Make<Learner>(
                "gail; ascent_steps = 0; reward = '" + name + "'");
          }) == doctest::Contains("kernel or fourier"));
  }
}

TEST_CASE("without demonstrations it says how to get them") {
  CHECK(Refusal([] { DrifterRig({}).WithPolicy("mlp").Make<Learner>("gail"); }) ==
        doctest::Contains("demonstrations.episodes"));
}

}  // namespace
}  // namespace myna::testing
