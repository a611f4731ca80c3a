#include "plugins/systems/laikago/trotter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace myna {

void Trotter::Reset() {
  physics_.Reset(/*keyframe=*/0);
  tick_ = 0;
  recent_velocities_.setZero();
  Estimate();
}

// From the joint positions, since a step leaves the bodies' frames one behind.
void Trotter::Estimate() {
  const double* q = physics_->qpos;
  const Eigen::Matrix3d r = Eigen::Quaterniond(q[3], q[4], q[5], q[6]).normalized().matrix();
  attitude_ << std::atan2(r(2, 1), r(2, 2)), -std::asin(std::clamp(r(2, 0), -1.0, 1.0)),
      std::atan2(r(1, 0), r(0, 0));
  const Eigen::AngleAxisd unturn(-attitude_.z(), Eigen::Vector3d::UnitZ());
  tilt_ = unturn * r;
  recent_velocities_.col(tick_ % recent_velocities_.cols()) = Eigen::Vector3d::Map(physics_->qvel);
  velocity_ = unturn * recent_velocities_.rowwise().mean();
}

bool Trotter::fallen() const {
  return attitude_.head<2>().cwiseAbs().maxCoeff() > 0.2 || physics_->qpos[2] < 0.35;
}

// The foot arcs to where Raibert's rule would have it land.
Eigen::Vector3d Trotter::SwingTarget(int leg) {
  const Leg geometry(leg);
  if (Phase(leg) == 0) lift_offs_[leg] = Foot(leg);
  const Eigen::Vector3d shoulder = geometry.hip() + Eigen::Vector3d(0, geometry.offset(), 0);
  const double turning = spin().z();
  const Eigen::Vector3d moving(velocity_.x() - (turning * shoulder.y()),
                               velocity_.y() + (turning * shoulder.x()), 0);
  const Eigen::Vector3d landing =
      shoulder + 0.15 * moving + 0.03 * (moving - command_) - Eigen::Vector3d(0, 0, 0.4);
  const double time = (Phase(leg) + 1.0) / kSwingTicks;
  const double u = time <= 0.5 ? 0.8 * std::sin(std::numbers::pi * time) : 0.6 + (0.4 * time);
  return geometry.Reach((1 - u) * lift_offs_[leg] + u * landing +
                        Eigen::Vector3d(0, 0, 0.4 * u * (1 - u)));
}

void Trotter::Tick(VectorView forces) {
  constexpr double kStiffness = 220;
  const Eigen::Array3d damping(1, 2, 2);
  // For a standing leg its torque, and for a swinging one its angles.
  std::array<Eigen::Vector3d, kLegs> held;
  for (int leg = 0; leg < kLegs; ++leg) {
    held[leg] = standing(leg)
                    ? Eigen::Vector3d(-(tilt_ * Leg(leg).Jacobian(Angles(leg))).transpose() *
                                      forces.segment<3>(3 * leg))
                    : SwingTarget(leg);
  }
  for (int k = 0; k < kSubsteps; ++k) {
    for (int leg = 0; leg < kLegs; ++leg) {
      const Eigen::Vector3d drive =
          standing(leg) ? held[leg] : kStiffness * (held[leg] - Angles(leg));
      Eigen::Array3d::Map(physics_->ctrl + (3 * leg)) =
          drive.array() - damping * Eigen::Array3d::Map(physics_->qvel + 6 + (3 * leg));
    }
    physics_.Step();
  }
  ++tick_;
  Estimate();
}

}  // namespace myna
