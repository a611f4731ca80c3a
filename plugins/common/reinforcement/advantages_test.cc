
#include "plugins/common/reinforcement/advantages.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE(
    "a time-out bootstraps from the true last observation, a termination does not, and neither "
    "leaks") {
  using enum Ending;
  Experience experience;
  experience.steps_per_slot = 3;
  experience.rewards.assign(6, 1);
  experience.endings = {kRunning, kTerminated, kRunning, kRunning, kTruncated, kRunning};
  const std::vector<double> values(6, 0);
  const std::vector<double> next_values{0, 100, 8, 0, 20, 4};
  CHECK(Advantages(experience, experience.rewards, values, next_values, 0, 0.5, 1) ==
        std::vector{1.5, 1.0, 5.0, 6.5, 11.0, 3.0});
  CHECK(Advantages(experience, experience.rewards, values, next_values, 3, 0.5, 1)[1] == 1 + 3);
}

}  // namespace
}  // namespace myna::testing
