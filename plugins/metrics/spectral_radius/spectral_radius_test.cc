#include <cmath>

#include "core/trainable.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("the radius is that of A + B K, for the expert and for a policy") {
  const Rig rig = DrifterRig({.noise = 1});
  CHECK(NumberAt(Findings(rig, "spectral_radius"), "value") == doctest::Approx(0.75));
  CHECK(NumberAt(Findings(rig, "spectral_radius",
                          Feedback(rig, Eigen::Matrix2d{{0.5, 0}, {0, 0}}).get()),
                 "value") == doctest::Approx(2));
}

TEST_CASE("an equilibrium away from the origin is found, and a loop with none says so") {
  Rig rig;
  rig.WithSystem("log_map").WithPolicy("linear; zero_at_origin = false");
  auto& policy = dynamic_cast<Trainable&>(*rig.context.policy);
  policy.SetParameters(
      std::vector{0.0F, 2 - std::log(5.0F)});  // The fixed point is 2, with slope 4 / 5.
  CHECK(NumberAt(Findings(rig, "spectral_radius", rig.context.policy), "value") ==
        doctest::Approx(0.8).epsilon(1e-4));
  policy.SetParameters(std::vector{1.0F, 1.0F});
  CHECK(std::isnan(NumberAt(Findings(rig, "spectral_radius", rig.context.policy), "value")));
}

}  // namespace
}  // namespace myna::testing
