#include <cmath>

#include "core/formatted.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

Config Found(const std::string& options) {
  const Rig rig = DrifterRig({});
  return Findings(rig, "sample_complexity; " + options,
                  Feedback(rig, -Eigen::Matrix2d::Identity() / 4).get());
}

TEST_CASE("the need for data turns superlinear at the exponents that the paper gives") {
  for (const auto& [key, threshold] : {std::pair{"bc.sublinear", (1 + std::sqrt(17)) / 4},
                                       {"cmile.sublinear", (3 + std::sqrt(41)) / 8}}) {
    CHECK(NumberAt(Found(Formatted("gamma = 1; exponent = {}", threshold - 1e-6)), key) == 1);
    CHECK(NumberAt(Found(Formatted("gamma = 1; exponent = {}", threshold + 1e-6)), key) == 0);
  }
  CHECK(NumberAt(Found(""), "cmile.trajectories_power") == -0.5);
}

TEST_CASE("each condition of Theorem 4.4 can fail alone") {
  const auto met = [](double alpha, int rounds, int trajectories) {
    return NumberAt(
        Found(Formatted("gamma = 4; exponent = 1; alpha = {}; rounds = {}; trajectories = {}",
                        alpha, rounds, trajectories)),
        "conditions.met");
  };
  CHECK(met(0.25, 6, 12) == 1);  // 4 log 4 is 5.55.
  CHECK(met(0.26, 6, 12) == 0);
  CHECK(met(0.25, 5, 10) == 0);
  CHECK(met(0.25, 6, 13) == 0);
}

}  // namespace
}  // namespace myna::testing
