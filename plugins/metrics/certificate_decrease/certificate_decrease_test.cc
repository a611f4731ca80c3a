#include <cmath>

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE(
    "on a scalar loop the implied gains are exact, and an expanding policy fails everywhere") {
  Rig rig;
  rig.WithSystem("linear; a = 0.8; b = 2").WithExpert("zero");
  const Config stable = Findings(rig, "certificate_decrease");
  CHECK(NumberAt(stable, "value") == 0);
  CHECK(NumberAt(stable, "gamma") == doctest::Approx(5));
  const Config unstable = Findings(rig, "certificate_decrease",
                                   Feedback(rig, Eigen::Matrix<double, 1, 1>(0.125)).get());
  CHECK(NumberAt(unstable, "value") == 1);
  CHECK(NumberAt(unstable, "worst_ratio") == doctest::Approx(1.05));
  CHECK(std::isnan(NumberAt(unstable, "gamma")));
}

TEST_CASE("a regulator's certificate always decreases, and implies gains above the measured ones") {
  for (int seed = 0; seed < 5; ++seed) {
    Rig rig(seed);
    const Config found =
        Findings(rig.WithSystem("linear").WithExpert("lqr"), "certificate_decrease");
    CHECK(NumberAt(found, "value") == 0);
    CHECK(NumberAt(found, "gamma") >= NumberAt(Findings(rig, "incremental_gain"), "gamma"));
  }
}

TEST_CASE("where no certificate fits it says so, and a neural one is learned on request") {
  Rig rig;
  rig.WithSystem("scalar_igs").WithExpert("zero");
  CHECK(Findings(rig, "certificate_decrease").Find("note") != nullptr);
  CHECK(NumberAt(Findings(rig, "certificate_decrease; certificate = 'neural'"), "value") < 0.1);
}

}  // namespace
}  // namespace myna::testing
