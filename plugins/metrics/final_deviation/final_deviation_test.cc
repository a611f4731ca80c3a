
#include "core/metric.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the score is the distance between the last states, also after an early end") {
  const auto metric = DrifterRig({}).Make<EpisodeMetric>("final_deviation");
  CHECK(metric->Score(Path({{0, 0}, {4, 5}}), Path({{0, 0}, {9, 9}, {1, 1}})) == 5);
}

}  // namespace
}  // namespace myna::testing
