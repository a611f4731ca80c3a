#pragma once

#include <Eigen/Core>
#include <array>

namespace myna {

/// Front right, front left, rear right, rear left.
inline constexpr int kLegs = 4;
inline constexpr double kLinkLength = 0.25;

/// One leg's geometry, in the trunk's frame: x forward, y left, z up. Its angles are the hip's
/// about x, and the thigh's and calf's about y.
class Leg {
 public:
  explicit Leg(int index) : front_(index < 2 ? 1 : -1), left_(index % 2 == 1 ? 1 : -1) {}

  double left() const { return left_; }
  Eigen::Vector3d hip() const { return {0.21935 * front_, 0.0875 * left_, 0}; }
  /// How far the thigh stands out from the hip, along y.
  double offset() const { return 0.037 * left_; }

  Eigen::Vector3d Foot(const Eigen::Vector3d& angles) const;
  Eigen::Matrix3d Jacobian(const Eigen::Vector3d& angles) const;
  /// Returns the angles that put the foot at a point, or as near as the knee allows.
  Eigen::Vector3d Reach(const Eigen::Vector3d& foot) const;

 private:
  double front_;
  double left_;
};

}  // namespace myna
