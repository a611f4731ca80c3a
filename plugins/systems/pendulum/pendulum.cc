#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/known_goal.h"
#include "core/plugin.h"
#include "plugins/common/control/classic_task.h"

namespace myna {
namespace {

using std::numbers::pi;

class Pendulum final : public ClassicTask<200>, public KnownGoal {
 public:
  Pendulum(Options& options, const Context& /*context*/)
      : ClassicTask(2, 3, Space::Box({-2}, {2}), options) {}

  // The state is the angle from upright and its rate. Gymnasium lets the angle wind up, but then
  // a swing over the top would count as a distance of 2π from where it really is.
  void Begin(Random& random, VectorSpan x) const override {
    x[0] = random.Uniform(-pi, pi);
    x[1] = random.Uniform(-1, 1);
  }

  Outcome Step(VectorView x, VectorView u, Random& /*random*/, VectorSpan next) const override {
    constexpr double kSeconds = 0.05;
    const double rate =
        std::clamp(x[1] + (kSeconds * ((15 * std::sin(x[0])) + (3 * u[0]))), -8.0, 8.0);
    next << std::remainder(x[0] + (kSeconds * rate), 2 * pi), rate;
    const double angle = std::remainder(x[0], 2 * pi);
    return {.reward = -((angle * angle) + (0.1 * x[1] * x[1]) + (0.001 * u[0] * u[0]))};
  }

  void Observe(VectorView x, VectorSpan observation) const override {
    observation << std::cos(x[0]), std::sin(x[0]), x[1];
  }

  bool Recover(VectorView observation, VectorSpan x) const override {
    x << std::atan2(observation[1], observation[0]), observation[2];
    return true;
  }

  std::vector<double> goal_state() const override { return {0, 0}; }

  Puppet puppet() const override {
    return Flat(R"(<geom class="fixed" type="sphere" size=".09"/>
      <body><joint/><geom fromto="0 0 0 0 0 1" size=".06"/></body>)",
                2.6, 0.05);
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Pendulum, "pendulum",
            "Gymnasium's Pendulum-v1: swing a pendulum up with a weak motor, and hold it.")
