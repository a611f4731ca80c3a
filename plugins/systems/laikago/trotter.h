#pragma once

#include <Eigen/Geometry>
#include <array>

#include "plugins/common/mujoco/physics.h"
#include "plugins/systems/laikago/leg.h"

namespace myna {

/// One robot, with all of its controller that a policy does not replace: the gait's clock, the
/// swinging legs, and the turning of stance forces into torques. Vectors are in the heading frame,
/// which is level and turns with the trunk, unless they say otherwise.
class Trotter {
 public:
  static constexpr int kSubsteps = 10;

  /// `speed` is to the left.
  Trotter(const mjModel& model, double speed) : physics_(model), command_(0, speed, 0) {}

  void Reset();
  /// Takes a tick. `forces` are the ground's on each foot, and those on swinging feet are dropped.
  void Tick(VectorView forces);

  const Physics& physics() const { return physics_; }
  /// Roll, pitch and yaw.
  const Eigen::Vector3d& attitude() const { return attitude_; }
  /// From the trunk's frame to the heading frame.
  const Eigen::Matrix3d& tilt() const { return tilt_; }
  Eigen::Vector3d spin() const { return tilt_ * Eigen::Vector3d::Map(physics_->qvel + 3); }
  /// The mean over the last 20 ticks.
  const Eigen::Vector3d& velocity() const { return velocity_; }
  const Eigen::Vector3d& command() const { return command_; }
  /// By the schedule, and not by touch.
  bool standing(int leg) const { return Phase(leg) >= kSwingTicks; }
  /// In the trunk's frame.
  Eigen::Vector3d Foot(int leg) const { return Leg(leg).Foot(Angles(leg)); }
  bool fallen() const;

 private:
  static constexpr int kSwingTicks = 20;

  /// Diagonal legs move together, in a cycle of 50 ticks that starts with the swing.
  int Phase(int leg) const { return (tick_ + (leg == 0 || leg == 3 ? 45 : 20)) % 50; }
  Eigen::Vector3d Angles(int leg) const {
    return Eigen::Vector3d::Map(physics_->qpos + 7 + (3 * leg));
  }
  void Estimate();
  Eigen::Vector3d SwingTarget(int leg);

  Physics physics_;
  Eigen::Vector3d command_;
  int tick_ = 0;
  Eigen::Vector3d attitude_;
  Eigen::Matrix3d tilt_;
  Eigen::Vector3d velocity_;
  Eigen::Matrix<double, 3, 20> recent_velocities_;  // In the world's frame.
  std::array<Eigen::Vector3d, kLegs> lift_offs_;
};

}  // namespace myna
