
#include "core/metric.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the score sums distances from t = 0 to the horizon, holding each last state") {
  const auto metric = DrifterRig({.horizon = 4}).Make<EpisodeMetric>("discrepancy");
  CHECK(metric->Score(Path({{0, 1}, {3, 4}}), Path({{0, 0}, {0, 0}, {3, 2}})) == 1 + 5 + 2 + 2 + 2);
}

}  // namespace
}  // namespace myna::testing
