#include <numeric>

#include "core/toml.h"
#include "plugins/common/nn/every_target_test.h"
#include "plugins/common/supervised/jacobian_matching.h"
#include "plugins/common/supervised/stability_constraint.h"
#include "tests/support/drifter.h"
#include "tests/support/reference.h"

namespace myna::testing {
namespace {

// Samples of the drifter with neighbours, and network outputs for them in another order.
struct Scene {
  Scene() {
    for (int i = 1; i < kRows; i += 2) x[i] = x[i - 1] + 0.3 * x[i];
    samples.Add(x.view(), x.view(), Table<>(-x.view() / 4).view());
    std::iota(rows.begin(), rows.end(), 0);
    std::rotate(rows.begin(), rows.begin() + 6, rows.end());
  }

  // `reference` takes the outputs in the samples' order.
  void Check(const Term& term, const std::function<double(const Table<>&)>& reference,
             double tolerance) const {
    const auto unrotated = [&](std::span<const float> flat) {
      Table<> ordered(kRows, 2);
      for (int i = 0; i < kRows; ++i) ordered[rows[i]] << flat[2 * i], flat[(2 * i) + 1];
      return reference(ordered);
    };
    OnEveryTarget([&] {
      Table<float> gradients(kRows, 2);
      Tile tile{.rows = rows, .outputs = outputs.view(), .gradients = gradients.span()};
      const double value = term.Add(tile);
      CHECK(value > 0);
      CHECK(value == doctest::Approx(unrotated(outputs.values())).epsilon(tolerance));
      CHECK(GradientError(unrotated, {outputs.values().begin(), outputs.values().end()},
                          gradients.values(), 1e-3F) < tolerance);
    });
  }

  static constexpr int kRows = 22;
  Rig rig = DrifterRig({});
  Table<> x = RandomRows(kRows, 2);
  Samples samples{*rig.context.spaces,
                  {.state = Columns{.first = 0, .size = 2}, .neighbours = true}};
  std::vector<int> rows = std::vector<int>(kRows);
  Table<float> outputs{RandomRows(kRows, 2, 1).view() / 2};
};

TEST_CASE_FIXTURE(Scene, "Jacobian matching is the change in the error between neighbours") {
  Check(
      JacobianMatching(samples, 2, 0.5),
      [&](const Table<>& u) {
        const Table<> e(u.view() + x.view() / 4);
        double sum = 0;
        for (int i = 0; i < kRows; i += 2) sum += 2 * (e[i + 1] - e[i]).norm() / 0.5;
        return sum;
      },
      1e-4);
}

TEST_CASE_FIXTURE(
    Scene, "the stability term is the hinge on the blend of (4.1c), with the expert removed last") {
  const Eigen::Matrix2d g{{2, 1}, {0, 1}};
  const Eigen::Matrix2d earlier{{0.1, 0}, {-0.3, 0.2}};
  const auto networks = Feedback(rig, earlier);
  const Table<> mixed = Actions(*networks, x);
  for (const bool last : {false, true}) {
    StabilityConstraint::Options options{
        .certificate = Spec("quadratic; matrix = [4, 1]; rate = 0.9"), .penalty = 7};
    StabilityConstraint constraint(options, rig.context);
    Cost cost;
    constraint.Begin(samples,
                     {.networks = &mixed, .expert_weight = 0.6, .alpha = 0.3, .last = last},
                     *networks, cost);
    const Eigen::Matrix2d root = Eigen::Vector2d(2, 1).asDiagonal();
    const double reach = std::sqrt((21 + std::sqrt(377)) / 2);  // The norm of root · g.
    Check(
        constraint,
        [&](const Table<>& u) {
          const double w = last ? 0.6 * 0.7 : 0;
          double sum = 0;
          for (int i = 0; i < kRows; ++i) {
            const Eigen::Vector2d expert = -x[i] / 4;
            const Eigen::Vector2d rolled = 0.6 * expert + 0.4 * earlier * x[i];
            const Eigen::Vector2d blended = (0.7 * rolled + 0.3 * u[i] - w * expert) / (1 - w);
            sum +=
                7 *
                std::max(0.0, (root * (x[i] + g * blended)).norm() - (0.9 * (root * x[i]).norm())) /
                reach;
          }
          return sum;
        },
        1e-3);
  }
}

TEST_CASE_FIXTURE(Scene,
                  "with an incremental certificate, it is the hinge on V between neighbours") {
  StabilityConstraint::Options options{.certificate = Spec("neural; hidden = []; steps = 1"),
                                       .penalty = 1};
  StabilityConstraint constraint(options, rig.context);
  Cost cost;
  constraint.Begin(samples, {}, *Feedback(rig, Eigen::Matrix2d::Zero()), cost);
  Check(
      constraint,
      [&](const Table<>& u) {
        // This embedding is affine, so a difference of its outputs needs only its matrix.
        Table<> z(3, 4);
        constraint.certificate().Embed(
            Table<>(Eigen::Matrix<double, 3, 2>{{1, 0}, {0, 1}, {0, 0}}).view(), z.span());
        const Eigen::MatrixXd map = (z.view().topRows(2).rowwise() - z.view().row(2)).transpose();
        double sum = 0;
        for (int i = 0; i < kRows; i += 2) {
          const Eigen::Vector2d apart = x[i] - x[i + 1];
          sum += std::max(
              0.0, (map * (apart + Eigen::Matrix2d{{2, 1}, {0, 1}} * (u[i] - u[i + 1]))).norm() -
                       (map * apart).norm());
        }
        return sum;
      },
      2e-3);
}

}  // namespace
}  // namespace myna::testing
