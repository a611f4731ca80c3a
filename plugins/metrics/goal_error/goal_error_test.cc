
#include "core/metric.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the score is the last state's distance from the goal") {
  const Rig rig = DrifterRig({});
  const Trajectory path = Path({{9, 9}, {3, 4}});
  CHECK(rig.Make<EpisodeMetric>("goal_error")->Score(path, path) == 5);
  CHECK(rig.Make<EpisodeMetric>("goal_error; goal = [3, 2]")->Score(path, path) == 2);
  CHECK(Refusal([&] { rig.Make<EpisodeMetric>("goal_error; goal = [3]"); }) ==
        doctest::Contains("has 1 numbers"));
}

}  // namespace
}  // namespace myna::testing
