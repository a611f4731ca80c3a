#include <utility>

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

// The expected figures are from a separate implementation of the same controller.
TEST_CASE("the first forces lean the robot to its left") {
  Rig rig;
  rig.WithSystem("laikago; horizon = 1").WithExpert("trot_mpc");
  const Eigen::Vector3d right(0, 19.14, 121.30);
  const Eigen::Vector3d left(0, 11.22, 24.92);
  Eigen::VectorXd expected(12);
  expected << right, left, right, left;
  CHECK((rig.Play(nullptr, 1)[0].labels[0] - expected).cwiseAbs().maxCoeff() < 0.02);
}

TEST_CASE("unpushed, it walks about 90% of the commanded distance, within the friction pyramids") {
  for (const auto& [speed, distance] : {std::pair{"0.2", 1.79}, {"0.3", 2.68}, {"0.4", 3.54}}) {
    Rig rig;
    rig.WithSystem(std::string("laikago; push_force = [0, 0]; speed = ") + speed)
        .WithExpert("trot_mpc");
    const Trajectory walk = rig.Play(nullptr, 1)[0];
    REQUIRE(walk.steps() == 1000);
    CHECK(rig.context.system->Bind("y", {})(walk.state(1000))[0] ==
          doctest::Approx(distance).epsilon(0.01));
    const Eigen::Matrix3Xd forces = walk.labels.view().transpose().reshaped(3, 4000);
    CHECK((forces.topRows<2>().cwiseAbs().colwise().maxCoeff() - 0.45 * forces.row(2)).maxCoeff() <
          1e-3);
  }
}

}  // namespace
}  // namespace myna::testing
