#include <algorithm>

#include "core/parallel.h"
#include "plugins/common/reinforcement/sampler.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("no row joins two episodes, and the true last observation is kept") {
  const Rig rig = DrifterRig({.horizon = 6, .growth = 1.2, .fence = 2.5});
  Sampler sampler(5, 40, rig.context);
  const Experience& e = sampler.Collect(*Feedback(rig, Eigen::Matrix2d::Zero()), false);
  for (int row = 0; row < e.size(); ++row) {
    CHECK(e.next_observations[row].isApprox(1.2F * e.observations[row]));
    CHECK((e.endings[row] == Ending::kTerminated) == (e.next_observations[row].norm() > 2.5));
    if ((row + 1) % 40 != 0)
      CHECK((e.endings[row] == Ending::kRunning) ==
            (e.observations[row + 1] == e.next_observations[row]));
  }
  CHECK(std::ranges::count(e.endings, Ending::kTruncated) > 0);
  CHECK(std::ranges::count(e.endings, Ending::kTerminated) > 0);
}

TEST_CASE("in the continuing form a termination leads to the next start") {
  const Rig rig = DrifterRig({.horizon = 1000, .growth = 1.5, .fence = 4});
  Sampler sampler(5, 40, rig.context);
  const Experience& e = sampler.Collect(*Feedback(rig, Eigen::Matrix2d::Zero()), true);
  CHECK(std::ranges::count(e.endings, Ending::kTerminated) == 0);
  CHECK(e.returns.size() > 20);
  for (int row = 0; row + 1 < e.size(); ++row) {
    if ((row + 1) % 40 != 0 && e.endings[row] == Ending::kRunning)
      CHECK(e.observations[row + 1] == e.next_observations[row]);
  }
}

TEST_CASE("a sampler that is loaded, on other threads, carries on in mid-episode") {
  const Rig rig = DrifterRig({.horizon = 30, .noise = 0.3, .fence = 3});
  const auto policy = Feedback(rig, -Eigen::Matrix2d::Identity() / 9);
  SetThreads(1);
  Sampler unbroken(7, 17, rig.context);
  unbroken.Collect(*policy, false);
  const Archive state;
  unbroken.Save(state);
  SetThreads(2);
  Sampler resumed(7, 17, rig.context);
  resumed.Load(state);
  const Experience& expected = unbroken.Collect(*policy, false);
  const Experience& found = resumed.Collect(*policy, false);
  CHECK(found.next_observations.view() == expected.next_observations.view());
  CHECK(found.returns == expected.returns);
}

}  // namespace
}  // namespace myna::testing
