#include <cmath>

#include "core/metric.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the score is the mean error in the action, plain or through g(x)") {
  const Rig rig = DrifterRig({});
  Trajectory run = Path({{0, 0}, {0, 0}, {0, 0}});
  run.actions = run.labels = Table<>(2, 2);
  run.actions.span() << 4, 5, 1, 0;
  run.labels.span() << 1, 1, 0, 0;
  CHECK(rig.Make<EpisodeMetric>("imitation_loss")->Score(run, run) == (5 + 1) / 2.0);
  CHECK(rig.Make<EpisodeMetric>("imitation_loss; weighted = true")->Score(run, run) ==
        doctest::Approx((std::hypot(10, 4) + 2) / 2));
}

}  // namespace
}  // namespace myna::testing
