#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/plugin.h"
#include "plugins/common/control/classic_task.h"

namespace myna {
namespace {

using std::numbers::pi;

// The state is the shoulder's angle from hanging, the elbow's from straight, and their rates. Each
// link has mass 1, length 1, its centre halfway along, and inertia 1 about that centre.
Eigen::Vector4d Derivative(const Eigen::Vector4d& x, double torque) {
  constexpr double kGravity = 9.8;
  const double sine = std::sin(x[1]);
  const double cosine = std::cos(x[1]);
  // The mass matrix is [shoulder, coupling; coupling, elbow].
  const double shoulder = 3.5 + cosine;
  const double coupling = 1.25 + (cosine / 2);
  constexpr double kElbow = 1.25;
  const double lower_weight = kGravity / 2 * std::sin(x[0] + x[1]);
  const double at_shoulder =
      (sine * x[3] * (x[2] + (x[3] / 2))) - (1.5 * kGravity * std::sin(x[0])) - lower_weight;
  const double at_elbow = torque - (sine * x[2] * x[2] / 2) - lower_weight;
  const double determinant = (shoulder * kElbow) - (coupling * coupling);
  return {x[2], x[3], ((kElbow * at_shoulder) - (coupling * at_elbow)) / determinant,
          ((shoulder * at_elbow) - (coupling * at_shoulder)) / determinant};
}

class Acrobot final : public ClassicTask<500> {
 public:
  Acrobot(Options& options, const Context& /*context*/)
      : ClassicTask(4, 6, Space::Discrete(3), options) {}

  void Begin(Random& random, VectorSpan x) const override {
    for (double& value : x) value = random.Uniform(-0.1, 0.1);
  }

  // One classical Runge-Kutta step.
  Outcome Step(VectorView x, VectorView u, Random& /*random*/, VectorSpan next) const override {
    constexpr double kSeconds = 0.2;
    const double torque = u[0] - 1;
    const Eigen::Vector4d k1 = Derivative(x, torque);
    const Eigen::Vector4d k2 = Derivative(x + kSeconds / 2 * k1, torque);
    const Eigen::Vector4d k3 = Derivative(x + kSeconds / 2 * k2, torque);
    const Eigen::Vector4d k4 = Derivative(x + kSeconds * k3, torque);
    const Eigen::Vector4d y = x + kSeconds / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
    next << std::remainder(y[0], 2 * pi), std::remainder(y[1], 2 * pi),
        std::clamp(y[2], -4 * pi, 4 * pi), std::clamp(y[3], -9 * pi, 9 * pi);
    const bool above_the_line = -std::cos(y[0]) - std::cos(y[0] + y[1]) > 1;
    return {.reward = above_the_line ? 0.0 : -1.0, .terminated = above_the_line};
  }

  void Observe(VectorView x, VectorSpan observation) const override {
    observation << std::cos(x[0]), std::sin(x[0]), std::cos(x[1]), std::sin(x[1]), x[2], x[3];
  }

  bool Recover(VectorView observation, VectorSpan x) const override {
    x << std::atan2(observation[1], observation[0]), std::atan2(observation[3], observation[2]),
        observation.tail(2);
    return true;
  }

  Puppet puppet() const override {
    return Flat(
        R"(<geom class="fixed" fromto="-3 0 1 3 0 1" size=".015"/><geom class="fixed" type="sphere" size=".12"/>
      <body><joint/><geom fromto="0 0 0 0 0 -1" size=".08"/>
        <body pos="0 0 -1"><joint/><geom fromto="0 0 0 0 0 -1" size=".08"/></body></body>)",
        4.6, 0.2);
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Acrobot, "acrobot",
            "Gymnasium's Acrobot-v1: swing a double pendulum up by its elbow.")
