
#include "core/metric.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the score counts steps") {
  const Trajectory path = Path({{0, 0}, {1, 1}, {2, 2}});
  CHECK(DrifterRig({}).Make<EpisodeMetric>("survival")->Score(path, path) == 2);
}

}  // namespace
}  // namespace myna::testing
