#include <cmath>

#include "apps/runner/evaluation.h"
#include "apps/runner/result.h"
#include "core/toml.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("diverged episodes count as infinite error, and are reported") {
  Rig rig = DrifterRig({.horizon = 100, .growth = 10});
  rig.WithPolicy("linear");
  const Scores scores = Evaluation(ParseAssignment("episodes=7", ""), rig.context)
                            .Score(*rig.context.policy, nullptr);
  CHECK(scores.own.diverged == 7);
  const Json result = Result(scores);
  CHECK(result["metrics"].size() == 5);
  for (const auto& [name, summary] : result["metrics"].items()) {
    for (const Json& value : summary) CHECK(value == (name == "return" ? "-inf" : "inf"));
  }
  CHECK(result["warnings"].size() == 2);
}

TEST_CASE("without an expert, only the metrics that need none are the default") {
  Rig rig = DrifterRig({});
  rig.WithPolicy("linear").context.expert = nullptr;
  const Scores scores = Evaluation({}, rig.context).Score(*rig.context.policy, nullptr);
  REQUIRE(scores.learner.size() == 2);
  CHECK(scores.learner.contains("goal_error"));
  CHECK(scores.expert.empty());
  CHECK(Refusal([&] { Evaluation(ParseAssignment("metrics=['discrepancy']", ""), rig.context); }) ==
        doctest::Contains("metric \"discrepancy\" needs an expert"));
}

}  // namespace
}  // namespace myna::testing
