#include <cstdlib>

#include "core/policy_file.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("it plays the saved policy, and refuses one that has changed or does not fit") {
  Rig rig = DrifterRig({});
  const std::string file = std::string(std::getenv("TEST_TMPDIR")) + "/p.safetensors";
  const Trajectory expected = rig.Play(nullptr, 1)[0];
  SavePolicy(file, *Feedback(rig, -Eigen::Matrix2d::Identity() / 4), {});
  const std::string spec = "policy; path = '" + file + "'";
  CHECK(rig.WithExpert(spec).Play(nullptr, 1)[0].labels.view().isApprox(expected.labels.view(),
                                                                        1e-6));

  SavePolicy(file, *Feedback(rig, Eigen::Matrix2d::Zero()), {});
  CHECK(Refusal([&] { Plugins().Make<Expert>(rig.context.expert->config(), rig.context); }) ==
        doctest::Contains("has changed"));
  CHECK(Refusal([&] { Rig().WithSystem("pendulum").WithExpert(spec); }) ==
        doctest::Contains("has 2 observations"));
}

}  // namespace
}  // namespace myna::testing
