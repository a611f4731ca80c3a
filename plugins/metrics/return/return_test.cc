
#include "core/metric.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the score is the sum of the rewards") {
  Trajectory run;
  run.rewards = {1, -4, 0.5};
  CHECK(DrifterRig({}).Make<EpisodeMetric>("return")->Score(run, run) == -2.5);
}

}  // namespace
}  // namespace myna::testing
