#include <cmath>

#include "core/metric.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

TEST_CASE("a metric is finite, and one that compares is zero only for the expert") {
  for (const std::string& name : Every(Metric::kKind)) {
    CAPTURE(name);
    const Rig rig = PartnersOf(Metric::kKind, name);
    const auto metric = rig.Make<Metric>(name);
    const Trajectory expert = rig.Play(nullptr, 1)[0];
    const Trajectory untrained = rig.Play(rig.context.policy, 1)[0];
    CHECK(std::isfinite(metric->Score(untrained, metric->compares() ? expert : untrained)));
    if (!metric->compares()) continue;
    CHECK(metric->Score(expert, expert) == 0);
    CHECK(metric->Score(untrained, expert) > 0);
  }
}

}  // namespace
}  // namespace myna::testing
