#include "plugins/experts/trot_mpc/stance_planner.h"

#include <Eigen/Geometry>
#include <proxsuite/proxqp/dense/wrapper.hpp>
#include <vector>

namespace myna {
namespace {

namespace qp = proxsuite::proxqp;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Six = Eigen::Vector<double, 6>;

constexpr int kStages = 10;
constexpr double kStageSeconds = 0.025;
constexpr double kGravity = 9.8;
// It is on the whole force, weight included. At ten times this the robot falls.
constexpr double kForceWeight = 5e-6;

// The error is six double integrators, so its cost is a closed form in the forces. Both parts are
// divided by kForceWeight: unscaled, the solver's tolerance would allow errors of several newtons.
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

struct StancePlanner::Solver : qp::dense::QP<double> {
  // Each force keeps within a friction pyramid, and presses with between 0.1 and 10 times the
  // weight.
  Solver(const Matrix& hessian, const Vector& gradient, double weight)
      : QP(hessian.rows(), 0, hessian.rows() / 3 * 5) {
    constexpr double kFriction = 0.45;
    constexpr double kNoLimit = 1e20;
    const Eigen::Index forces = hessian.rows() / 3;
    Matrix rows = Matrix::Zero(5 * forces, 3 * forces);
    Vector low = Vector::Zero(5 * forces);
    Vector high = Vector::Constant(5 * forces, kNoLimit);
    for (Eigen::Index k = 0; k < forces; ++k) {
      rows.block<5, 3>(5 * k, 3 * k) << 1, 0, kFriction, -1, 0, kFriction, 0, 1, kFriction, 0, -1,
          kFriction, 0, 0, 1;
      low[(5 * k) + 4] = 0.1 * weight;
      high[(5 * k) + 4] = 10 * weight;
    }
    work.active_set_up.setZero();  // ProxQP reads these before it sets them.
    work.active_set_low.setZero();
    settings.eps_abs = 1e-4;
    settings.eps_rel = 0;
    settings.eps_primal_inf = settings.eps_dual_inf = 1e-14;  // It is always feasible.
    settings.max_iter = 200;
    init(hessian, gradient, proxsuite::nullopt, proxsuite::nullopt, rows, low, high);
  }
};

StancePlanner::StancePlanner() = default;
StancePlanner::StancePlanner(StancePlanner&&) noexcept = default;
StancePlanner& StancePlanner::operator=(StancePlanner&&) noexcept = default;
StancePlanner::~StancePlanner() = default;

Eigen::Matrix<double, 3, 4> StancePlanner::Plan(const Stance& stance) {
  std::vector<int> legs;
  size_t set = 0;
  for (int leg = 0; leg < 4; ++leg) {
    if (!stance.standing[leg]) continue;
    legs.push_back(leg);
    set |= size_t{1} << leg;
  }
  Eigen::Matrix<double, 3, 4> forces = Eigen::Matrix<double, 3, 4>::Zero();
  if (legs.empty()) return forces;

  const auto [hessian, gradient] = Condense(stance, legs);
  std::unique_ptr<Solver>& solver = solvers_[set];
  if (solver) {
    const auto none = proxsuite::nullopt;
    solver->settings.initial_guess = qp::InitialGuessStatus::WARM_START_WITH_PREVIOUS_RESULT;
    solver->update(hessian, gradient, none, none, none, none, none);
  } else {
    solver = std::make_unique<Solver>(hessian, gradient, stance.mass * kGravity);
  }
  solver->solve();
  forces(Eigen::placeholders::all, legs) =
      solver->results.x.head(3 * legs.size()).reshaped(3, legs.size());
  return forces;
}

}  // namespace myna
