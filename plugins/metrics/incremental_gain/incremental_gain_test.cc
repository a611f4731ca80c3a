#include <cmath>

#include "core/formatted.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

Config GainsOf(const std::string& system) {
  Rig rig;
  return Findings(rig.WithSystem(system).WithExpert("zero"), "incremental_gain");
}

void CheckWithin(const Config& gains, double zeta, double gamma) {
  CHECK(NumberAt(gains, "zeta") > 1);
  CHECK(NumberAt(gains, "zeta") <= zeta);
  CHECK(NumberAt(gains, "gamma") <= gamma);
}

TEST_CASE("a scalar linear loop has both gains 1 / (1 − a)") {
  const Config gains = GainsOf("linear; a = 0.8; b = 1");
  CHECK(NumberAt(gains, "exponent") == 1);
  CHECK(NumberAt(gains, "zeta") == doctest::Approx(5));
  CHECK(NumberAt(gains, "gamma") == doctest::Approx(5));
}

TEST_CASE(
    "on the family of Proposition 3.5, the exponent is 1 + p and the gains are within the proved "
    "ones") {
  for (const double p : {0.5, 1.0, 2.0, 3.0, 5.0}) {
    CAPTURE(p);
    const Config gains = GainsOf(Formatted("scalar_igs; eta = 0.3; p = {}", p));
    CHECK(NumberAt(gains, "exponent") == doctest::Approx(1 + p).epsilon(0.02));
    // The proved γ is for an input that enters as η u.
    CheckWithin(gains, std::pow(2, 2 + p) / 0.3, std::pow(2, 2 + p) / 0.3);
  }
}

TEST_CASE(
    "on the contracting systems of Proposition 3.4, the exponent is 1 and the gains are within the "
    "proved ones") {
  const auto metric = [](double x) { return 2 / (1 + std::exp(-std::abs(x))); };
  double rho = 0;
  for (int i = 0; i < 10000; ++i) {
    const double x = i / 1000.0;
    rho = std::max(rho, std::pow(2 * x / (1 + (x * x)), 2) * metric(std::log1p(x * x)) / metric(x));
  }
  // 0.9223 is the larger norm of the two pieces, rounded up.
  for (const auto& [system, proved] : {std::pair{"log_map", std::sqrt(2) / (1 - std::sqrt(rho))},
                                       {"piecewise_linear", 1 / (1 - 0.9223)},
                                       {"gradient_descent", 1 / (1 - 0.9)}}) {
    const Config gains = GainsOf(system);
    CHECK(NumberAt(gains, "exponent") == 1);
    CheckWithin(gains, proved, proved);
  }
}

TEST_CASE(
    "a piecewise-linear map with a jump breaks Proposition 3.4, though both pieces contract") {
  const Config gains = GainsOf(
      "piecewise_linear; a_positive = [[0.5, 0], [0, 0.5]]; a_negative = [[0.5, 0], [0, -0.5]]");
  CHECK(NumberAt(gains, "gamma") > 2);
}

TEST_CASE("a loop that diverges has infinite gains, and no NaN") {
  const Config gains = GainsOf("linear; a = 3; b = 1");
  CHECK(std::isinf(NumberAt(gains, "zeta")));
  CHECK(std::isinf(NumberAt(gains, "gamma")));
}

}  // namespace
}  // namespace myna::testing
