
#include "plugins/common/supervised/collector.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

struct Collected {
  Collected(const Rig& rig, const CollectorOptions& options, bool neighbours)
      : samples(*rig.context.spaces, {.neighbours = neighbours}),
        collector(options, neighbours, rig.context) {}

  Samples samples;
  Collector collector;
};

// Recovers the noise in the applied actions from consecutive states of the drifter.
Eigen::Matrix2d NoiseCovariance(const Samples& samples, int first) {
  const Eigen::Matrix2d inverse_gain{{0.5, -0.5}, {0, 1}};
  Eigen::Matrix2d sum = Eigen::Matrix2d::Zero();
  for (int i = first; i < samples.rows(); ++i) {
    if (i % 10 == 9) continue;
    const Eigen::Vector2d noise =
        inverse_gain * (samples.observations()[i + 1] - samples.observations()[i]).cast<double>() -
        samples.labels()[i].cast<double>();
    sum += noise * noise.transpose();
  }
  return sum / (0.9 * (samples.rows() - first));
}

TEST_CASE("noise enters the actions but not the labels, and adapts to the student's errors") {
  const Rig rig = DrifterRig({});
  Collected c(rig, {.noise = 0.5, .adaptive_noise = true, .state_cap = {}}, false);
  const auto student =
      Feedback(rig, Eigen::Matrix2d{{-0.25, 0}, {1, 1}});  // Right in the first action.
  c.collector.Collect(1000, nullptr, 1, student.get(), c.samples);
  CHECK(NoiseCovariance(c.samples, 0).isApprox(0.25 * Eigen::Matrix2d::Identity(), 0.05));
  c.collector.Collect(1000, nullptr, 1, nullptr, c.samples);
  CHECK(NoiseCovariance(c.samples, 10000).isApprox(Eigen::Matrix2d{{0, 0}, {0, 0.5}}, 0.05));
  CHECK(c.samples.labels().isApprox(-c.samples.observations() / 4));
}

TEST_CASE("each neighbour is labelled by the expert, and counted") {
  const Rig rig = DrifterRig({});
  Collected c(rig, {.state_cap = {}, .neighbour_distance = 0.2}, true);
  c.collector.Collect(1, nullptr, 1, nullptr, c.samples);
  CHECK(c.collector.cost().expert_queries == 20);
  CHECK(c.collector.cost().environment_steps == 10);
  CHECK(c.samples.labels().isApprox(-c.samples.observations() / 4));
  const Rows<const float> pairs(c.samples.observations().data(), 10, 8);
  const Eigen::RowVector2f sizes = pairs.leftCols(2).colwise().norm() / std::sqrt(10.0F);
  CHECK((pairs.middleCols(4, 2) - pairs.leftCols(2))
            .cwiseAbs()
            .isApprox(0.2F * sizes.replicate(10, 1), 1e-4));
}

TEST_CASE("a runaway's states are scaled down to ten times the expert's, and labelled anew") {
  const Rig rig = DrifterRig({.horizon = 20});
  Collected c(rig, {.state_cap = {}}, false);
  c.collector.Collect(5, nullptr, 1, nullptr, c.samples);
  const StartRegion region = Model(rig.context, "").Region();
  const auto norms_in_spreads = [&] {
    return Eigen::ArrayXf(
        (c.samples.observations() * View(region.spreads).cast<float>().cwiseInverse().asDiagonal())
            .rowwise()
            .norm());
  };
  const float cap = 10 * norms_in_spreads().maxCoeff();
  c.collector.Collect(1, Feedback(rig, Eigen::Matrix2d::Identity()).get(), 0, nullptr, c.samples);
  const Eigen::ArrayXf norms = norms_in_spreads();
  CHECK(norms.maxCoeff() == doctest::Approx(cap));
  CHECK(c.collector.cost().expert_queries == 120 + (norms > 0.9999F * cap).count());
  CHECK(c.samples.labels().isApprox(-c.samples.observations() / 4));
}

}  // namespace
}  // namespace myna::testing
