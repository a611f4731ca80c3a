#include <cmath>
#include <numbers>

#include "core/known_goal.h"
#include "core/plugin.h"
#include "plugins/common/control/classic_task.h"

namespace myna {
namespace {

class CartPole final : public ClassicTask<500>, public KnownGoal {
 public:
  CartPole(Options& options, const Context& /*context*/)
      : ClassicTask(4, 4, Space::Discrete(2), options) {}

  void Begin(Random& random, VectorSpan x) const override {
    for (double& value : x) value = random.Uniform(-0.05, 0.05);
  }

  // The state is the cart's position and speed, then the pole's angle and its rate.
  Outcome Step(VectorView x, VectorView u, Random& /*random*/, VectorSpan next) const override {
    constexpr double kPoleMass = 0.1;
    constexpr double kTotalMass = 1.1;
    constexpr double kHalfLength = 0.5;
    const double sine = std::sin(x[2]);
    const double cosine = std::cos(x[2]);
    const double push =
        ((u[0] == 1 ? 10 : -10) + (kPoleMass * kHalfLength * x[3] * x[3] * sine)) / kTotalMass;
    const double turning = ((9.8 * sine) - (cosine * push)) /
                           (kHalfLength * ((4.0 / 3) - (kPoleMass * cosine * cosine / kTotalMass)));
    next = x + 0.02 * Eigen::Vector4d(
                          x[1], push - (kPoleMass * kHalfLength * turning * cosine / kTotalMass),
                          x[3], turning);
    return {.reward = 1,
            .terminated = std::abs(next[0]) > 2.4 || std::abs(next[2]) > std::numbers::pi / 15};
  }

  std::vector<double> goal_state() const override { return {0, 0, 0, 0}; }

  Puppet puppet() const override {
    return Flat(R"(<geom class="fixed" fromto="-2.4 0 -.5 2.4 0 -.5" size=".015"/>
      <body pos="0 0 -.5"><joint type="slide" axis="1 0 0"/><geom class="fixed" type="box" size=".25 .1 .12"/>
        <body><joint/><geom fromto="0 0 0 0 0 1" size=".04"/></body></body>)",
                4, 0.02);
  }
  std::vector<double> Pose(VectorView x) const override { return {x[0], x[2]}; }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::CartPole, "cart_pole", "Gymnasium's CartPole-v1: balance a pole on a cart.")
