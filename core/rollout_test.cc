#include <algorithm>

#include "core/parallel.h"
#include "core/rollout.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

class Constant final : public Policy {
 public:
  Constant(const Rig& rig, double value) : Policy(*rig.context.spaces), value_(value) {}
  void Evaluate(MatrixView /*observations*/, MatrixSpan actions) const override {
    actions.setConstant(value_);
  }
  int Describe(Graph& /*graph*/) const override { throw std::logic_error("unused"); }

 private:
  double value_;
};

TEST_CASE("a trajectory keeps T + 1 states, and follows the closed form") {
  const Trajectory run = DrifterRig({}).Play(nullptr, 1)[0];
  REQUIRE(run.steps() == 10);
  CHECK(run.ending == Ending::kTruncated);
  CHECK(run.observations.rows() == 11);
  CHECK(run.states[10][1] == doctest::Approx(std::pow(0.75, 10) * run.states[0][1]));
  CHECK(run.rewards[3] == -run.states[3].norm());
  CHECK(Same(run.actions, run.labels));
}

TEST_CASE(
    "the expert's share mixes with the policy's unclipped action, and the sum is clipped once") {
  const Rig rig = DrifterRig({.limit = 1});
  const Constant policy(rig, 3);
  const Trajectory run = Rollout(
      *rig.context.system, {.policy = &policy, .expert = rig.context.expert, .expert_weight = 0.75},
      {.stream = Random(0, ""), .count = 1})[0];
  for (int t = 0; t < run.steps(); ++t) {
    const double label = std::clamp(-run.states[t][0] / 4, -1.0, 1.0);
    CHECK(run.labels[t][0] == label);
    CHECK(run.actions[t][0] == doctest::Approx(std::min((0.75 * label) + 0.75, 1.0)));
  }
}

TEST_CASE("a policy keeps to its own limits on a system that has wider ones") {
  const Constant policy(DrifterRig({.limit = 1}), 3);
  CHECK(DrifterRig({}).Play(&policy, 1)[0].actions.view().isOnes(0));
}

TEST_CASE("an episode that ends keeps its true last state, and its neighbours go on") {
  const Rig rig = DrifterRig({.horizon = 50, .growth = 1.4, .fence = 5});
  std::vector<int> lengths;
  for (const Trajectory& run : rig.Play(nullptr, 20)) {
    REQUIRE(run.ending == Ending::kTerminated);
    CHECK(run.state(50).norm() > 5);
    CHECK(run.states[run.steps() - 1].norm() <= 5);
    lengths.push_back(run.steps());
  }
  CHECK(std::ranges::min(lengths) < std::ranges::max(lengths));
}

TEST_CASE("a blow-up or a NaN action ends an episode as diverged, with only finite numbers kept") {
  const Rig rig = DrifterRig({.horizon = 100, .growth = 1e3});
  const Constant broken(rig, std::nan(""));
  for (const Trajectory& run : {rig.Play(nullptr, 1)[0], rig.Play(&broken, 1)[0]}) {
    CHECK(run.diverged());
    CHECK(run.steps() < 10);
    CHECK(run.states.view().allFinite());
    CHECK(run.actions.view().allFinite());
  }
}

TEST_CASE("any two drivers meet the same starts and disturbances") {
  const Rig rig = DrifterRig({.growth = 0, .noise = 1});
  const Constant idle(rig, 0);
  const Trajectory free = rig.Play(&idle, 1)[0];
  const Trajectory driven = rig.Play(nullptr, 1)[0];
  CHECK(free.states[0] == driven.states[0]);
  CHECK(free.states[1] != free.states[2]);
  for (int t = 0; t < 10; ++t)
    CHECK(driven.states[t + 1][1] - driven.actions[t][1] == doctest::Approx(free.states[t + 1][1]));
}

TEST_CASE("episodes come out the same in blocks and on any number of threads") {
  const Rig rig = DrifterRig({.noise = 1, .fence = 3});
  SetThreads(1);
  const auto whole = rig.Play(nullptr, 150);
  SetThreads(2);
  size_t next = 0;
  for (const Episodes& block :
       Blocks(*rig.context.system, {.stream = Random(0, "test"), .count = 150})) {
    for (const Trajectory& run :
         Rollout(*rig.context.system, {.expert = rig.context.expert}, block)) {
      CHECK(Same(run, whole.at(next++)));
    }
  }
  CHECK(next == 150);
}

}  // namespace
}  // namespace myna::testing
