#include <cmath>
#include <format>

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
    "the sampling error is about the root of features over steps, bounds the gap, and is under the "
    "rate") {
  const auto error = [](int episodes, int features) {
    double squares = 0;
    for (int seed = 0; seed < 12; ++seed) {
      Rig rig = Chain(0, 20, seed);
      const Config found =
          Findings(rig.WithDemonstrations(episodes, 1000),
                   std::format("generalization_gap; reward = {{features = {}}}", features));
      CHECK(NumberAt(found, "value") <= NumberAt(found, "sampling_error") + 1e-9);
      CHECK(NumberAt(found, "sampling_error") < NumberAt(found, "rate"));
      squares += std::pow(NumberAt(found, "sampling_error"), 2);
    }
    return std::sqrt(squares);
  };
  const double base = error(4, 16);
  CHECK(base / error(64, 16) == doctest::Approx(4).epsilon(0.3));
  CHECK(error(4, 256) / base == doctest::Approx(4).epsilon(0.3));
}

}  // namespace
}  // namespace myna::testing
