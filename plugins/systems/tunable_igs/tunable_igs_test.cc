#include <cmath>
#include <string>

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("a step is equation (5.2) as printed, for whole and fractional p") {
  for (const double p : {1.0, 2.5, 5.0}) {
    Rig rig;
    rig.WithSystem("tunable_igs; dimension = 3; horizon = 6; p = " + std::to_string(p))
        .WithPolicy("linear");
    const Trajectory run = rig.Play(rig.context.policy, 1)[0];
    REQUIRE(run.steps() == 6);
    for (int t = 0; t < 6; ++t) {
      for (int i = 0; i < 3; ++i) {
        const double x = run.states[t][i];
        const double h = run.states[t][3 + i];
        const double s = std::pow(std::abs(x), p);
        const double expected =
            x - (0.5 * x * s / (1 + (0.5 * s))) + ((h + run.actions[t][i]) / (1 + s));
        CHECK(run.observations[t + 1][i] == doctest::Approx(expected).epsilon(1e-12));
      }
    }
  }
}

TEST_CASE("system.seed draws the disturbance, and the run's seed the starts") {
  const auto first_state = [](int64_t seed, const char* spec) {
    Rig rig(seed);
    return Eigen::VectorXd(rig.WithSystem(spec).WithExpert("cancel").Play(nullptr, 1)[0].states[0]);
  };
  const Eigen::VectorXd usual = first_state(1, "tunable_igs");
  const Eigen::VectorXd other = first_state(1, "tunable_igs; seed = 2");
  CHECK(usual == first_state(1, "tunable_igs; seed = 1"));
  CHECK(usual.head(10) == other.head(10));
  CHECK(usual.tail(10) != other.tail(10));
}

}  // namespace
}  // namespace myna::testing
