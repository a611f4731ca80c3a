#include <cmath>

#include "core/metric.h"
#include "core/parallel.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

TEST_CASE("an episode metric is finite, and one that compares is zero only for the expert" *
          Cure("Guard against division by zero, and return false from compares() unless it is a "
               "distance from the expert.")) {
  for (const std::string& name : Every(Metric::kKind)) {
    CAPTURE(name);
    const Rig rig = PartnersOf(Metric::kKind, name);
    const auto any = rig.Make<Metric>(name);
    const auto* metric = dynamic_cast<const EpisodeMetric*>(any.get());
    if (metric == nullptr) continue;
    const Trajectory expert = rig.Play(nullptr, 1)[0];
    const Trajectory untrained = rig.Play(rig.context.policy, 1)[0];
    CHECK(std::isfinite(metric->Score(untrained, metric->compares() ? expert : untrained)));
    CHECK(std::isfinite(metric->Score(expert, expert)));
    CHECK_FALSE(std::isnan(metric->worst()));
    if (!metric->compares()) continue;
    CHECK(metric->Score(expert, expert) == 0);
    CHECK(metric->Score(untrained, expert) != 0);
  }
}

TEST_CASE("a loop metric has a value, which does not depend on the threads unless it is a time" *
          Cure("Return a number called value, or NaN with a note that says why, and draw only on "
               "the loop's episodes.")) {
  for (const std::string& name : Every(Metric::kKind)) {
    CAPTURE(name);
    const Rig rig = PartnersOf(Metric::kKind, name);
    if (dynamic_cast<const LoopMetric*>(rig.Make<Metric>(name).get()) == nullptr) continue;
    SetThreads(1);
    const Config findings = Findings(rig, name, rig.context.policy);
    const bool is_number = !std::isnan(NumberAt(findings, "value"));
    // An untrained policy may have no such figure, but then a note says why.
    CHECK((is_number || findings.Find("note") != nullptr));
    SetThreads(2);
    if (name != "latency")
      CHECK_FALSE(FirstDifference(findings, Findings(rig, name, rig.context.policy)));
  }
}

}  // namespace
}  // namespace myna::testing
