#include "plugins/experts/trot_mpc/stance_planner.h"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <Eigen/LU>
#include <cmath>
#include <vector>

#include "plugins/common/control/least_distance.h"

namespace myna {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Six = Eigen::Vector<double, 6>;

constexpr int kStages = 10;
constexpr double kStageSeconds = 0.025;
constexpr double kGravity = 9.8;
// It is on the whole force, weight included. At ten times this the robot falls.
constexpr double kForceWeight = 5e-6;

// The error is six double integrators, so its cost is a closed form in the forces. Both parts are
// divided by kForceWeight.
std::pair<Matrix, Vector> Condense(const Stance& stance, const std::vector<int>& legs) {
  const Six pose_weights = Six{5, 5, 0.2, 0, 0, 10} / kForceWeight;
  const Six rate_weights = Six{0, 0, 1, 1, 1, 0} / kForceWeight;
  const Six gravity{0, 0, 0, 0, 0, -kGravity};
  const int size = 3 * static_cast<int>(legs.size());
  const Eigen::Matrix3d inverse = stance.inertia.inverse();
  Matrix effect(6, size);
  for (int j = 0; j < size; ++j) {
    const Eigen::Vector3d force = Eigen::Vector3d::Unit(j % 3);
    effect.col(j) << inverse * stance.feet.col(legs[j / 3]).cross(force), force / stance.mass;
  }

  // Row a has each stage's effect on the pose, and on its rate, at the end of stage a.
  Eigen::Matrix<double, kStages, kStages> on_pose = Eigen::Matrix<double, kStages, kStages>::Zero();
  Eigen::Matrix<double, kStages, kStages> on_rate = on_pose;
  Eigen::Matrix<double, 6, kStages> free_pose;
  Eigen::Matrix<double, 6, kStages> free_rate;
  for (int a = 0; a < kStages; ++a) {
    const double t = (a + 1) * kStageSeconds;
    free_pose.col(a) = stance.pose_error + t * stance.rate_error + t * t / 2 * gravity;
    free_rate.col(a) = stance.rate_error + t * gravity;
    for (int j = 0; j <= a; ++j) {
      on_pose(a, j) = (a - j + 0.5) * kStageSeconds * kStageSeconds;
      on_rate(a, j) = kStageSeconds;
    }
  }

  const Matrix pose_block = effect.transpose() * pose_weights.asDiagonal() * effect;
  const Matrix rate_block = effect.transpose() * rate_weights.asDiagonal() * effect;
  Matrix hessian = Matrix::Identity(kStages * size, kStages * size);
  for (int i = 0; i < kStages; ++i) {
    for (int j = 0; j < kStages; ++j)
      hessian.block(i * size, j * size, size, size) +=
          on_pose.col(i).dot(on_pose.col(j)) * pose_block +
          on_rate.col(i).dot(on_rate.col(j)) * rate_block;
  }
  const Matrix gradient = effect.transpose() * (pose_weights.asDiagonal() * free_pose * on_pose +
                                                rate_weights.asDiagonal() * free_rate * on_rate);
  return {hessian, gradient.reshaped()};
}

}  // namespace

bool PlanStance(const Stance& stance, Eigen::Matrix<double, 3, 4>& forces) {
  constexpr double kFriction = 0.45;
  std::vector<int> legs;
  for (int leg = 0; leg < 4; ++leg) {
    if (stance.standing[leg]) legs.push_back(leg);
  }
  forces.setZero();
  if (legs.empty()) return true;

  // With the Hessian UᵀU, the forces are  unlimited + U⁻¹ w  at a further cost of ‖w‖².
  const auto [hessian, gradient] = Condense(stance, legs);
  const Eigen::Index size = hessian.rows();
  const Matrix move = hessian.llt().matrixU().solve(Matrix::Identity(size, size));
  const Vector unlimited = -(move * (move.transpose() * gradient));

  // Each force keeps within a friction pyramid, and presses with between 0.1 and 10 times the
  // weight.
  const double weight = stance.mass * kGravity;
  const Eigen::Matrix<double, 5, 3> faces{
      {1, 0, kFriction}, {-1, 0, kFriction}, {0, 1, kFriction}, {0, -1, kFriction}, {0, 0, 1}};
  Table<> rows(size / 3 * 5, size);
  Vector low(rows.rows());
  Vector high = Vector::Constant(rows.rows(), INFINITY);
  for (Eigen::Index k = 0; k < size / 3; ++k) {
    rows.span().middleRows<5>(5 * k) = faces.lazyProduct(move.middleRows<3>(3 * k));
    low.segment<5>(5 * k) = -faces * unlimited.segment<3>(3 * k);
    high[(5 * k) + 4] = low[(5 * k) + 4] + (10 * weight);
    low[(5 * k) + 4] += 0.1 * weight;
  }
  const Vector tolerances = Vector::Constant(rows.rows(), 1e-9 * weight);
  Vector w(size);
  const Solution solution =
      SolveLeastDistance(rows.view(), View(low), View(high), View(tolerances), {w.data(), size});
  const Vector plan = unlimited + move * w;
  forces(Eigen::placeholders::all, legs) = plan.head(3 * legs.size()).reshaped(3, legs.size());
  return solution == Solution::kOptimal;
}

}  // namespace myna
