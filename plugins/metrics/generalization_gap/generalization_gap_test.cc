#include <cmath>

#include "core/formatted.h"
#include "core/metric.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

// x' = ρ x + noise, left alone. Its start is stationary.
Rig Chain(double rho, int horizon, int64_t seed = 0) {
  Rig rig =
      DrifterRig({.horizon = horizon, .growth = rho, .noise = std::sqrt(1 - (rho * rho))}, seed);
  rig.WithExpert("zero");
  return rig;
}

TEST_CASE("the mixing time of an autoregression is its correlation time times log(T / delta)") {
  for (const double rho : {0.8, 0.95, -0.9}) {
    Rig rig = Chain(rho, 1000);
    const Config found =
        Findings(rig.WithDemonstrations(1, 40), "generalization_gap; reward = {features = 4}");
    CHECK(NumberAt(found, "mixing_time") ==
          doctest::Approx(std::log(1000 / 0.05) / -std::log(std::abs(rho))).epsilon(0.15));
  }
}

TEST_CASE(
    "the gap is about the root of features over steps, and under the sampling error and the rate") {
  const auto error = [](int episodes, int features) {
    double squares = 0;
    for (int seed = 0; seed < 12; ++seed) {
      Rig rig = Chain(0, 20, seed);
      rig.WithDemonstrations(episodes, 1000);
      // The expert itself, over so many episodes that its own sampling error is small.
      const Config found =
          rig.Make<LoopMetric>(
                 Formatted("generalization_gap; reward = {{features = {}}}", features))
              ->Measure({.driver = {.expert = rig.context.expert},
                         .episodes = {.stream = Random(seed, "test"), .count = 1000}});
      CHECK(NumberAt(found, "value") <= NumberAt(found, "sampling_error") + 1e-9);
      CHECK(NumberAt(found, "sampling_error") < NumberAt(found, "rate"));
      squares += std::pow(NumberAt(found, "value"), 2);
    }
    return std::sqrt(squares);
  };
  const double base = error(1, 16);
  CHECK(base / error(16, 16) == doctest::Approx(4).epsilon(0.35));
  CHECK(error(1, 256) / base == doctest::Approx(4).epsilon(0.3));
}

}  // namespace
}  // namespace myna::testing
