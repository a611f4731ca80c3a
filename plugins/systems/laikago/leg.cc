#include "plugins/systems/laikago/leg.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

namespace myna {
namespace {

// A link that hangs straight down at an angle of 0.
Eigen::Vector3d Link(double pitch) {
  return -kLinkLength * Eigen::Vector3d(std::sin(pitch), 0, std::cos(pitch));
}

Eigen::AngleAxisd Roll(const Eigen::Vector3d& angles) {
  return {angles[0], Eigen::Vector3d::UnitX()};
}

}  // namespace

Eigen::Vector3d Leg::Foot(const Eigen::Vector3d& angles) const {
  return hip() + Roll(angles) * (Eigen::Vector3d(0, offset(), 0) + Link(angles[1]) +
                                 Link(angles[1] + angles[2]));
}

// Each joint moves the foot by its axis, crossed with the way from it to the foot.
Eigen::Matrix3d Leg::Jacobian(const Eigen::Vector3d& angles) const {
  const Eigen::Vector3d calf = Link(angles[1] + angles[2]);
  const Eigen::Vector3d y = Eigen::Vector3d::UnitY();
  Eigen::Matrix3d jacobian;
  jacobian << Eigen::Vector3d::UnitX().cross(Foot(angles) - hip()),
      Roll(angles) * y.cross(Link(angles[1]) + calf), Roll(angles) * y.cross(calf);
  return jacobian;
}

Eigen::Vector3d Leg::Reach(const Eigen::Vector3d& foot) const {
  const Eigen::Vector3d p = foot - hip();
  const double d = offset();
  const double drop = std::sqrt(std::max(p.tail<2>().squaredNorm() - (d * d), 1e-4));
  const double knee = -std::acos(
      std::clamp((((p.x() * p.x()) + (drop * drop)) / (2 * kLinkLength * kLinkLength)) - 1,
                 std::cos(2.7), std::cos(0.65)));
  return {std::atan2((drop * p.y()) + (d * p.z()), (d * p.y()) - (drop * p.z())),
          std::atan2(-p.x(), drop) - (knee / 2), knee};
}

}  // namespace myna
