#include "core/metric.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it sums over the steps") {
  Trajectory episode;
  episode.actions = Table<>(Eigen::Vector2d(3, 4));
  CHECK(Rig().Make<EpisodeMetric>("my_plugin")->Score(episode, episode) == 25);
}

}  // namespace
}  // namespace myna::testing
