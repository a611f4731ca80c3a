#include <algorithm>
#include <cmath>

#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/control/classic_task.h"

namespace myna {
namespace {

class MountainCar final : public ClassicTask<200> {
 public:
  MountainCar(Options& options, const Context& /*context*/)
      : ClassicTask(2, 2, Space::Discrete(3), options) {}

  void Begin(Random& random, VectorSpan x) const override { x << random.Uniform(-0.6, -0.4), 0; }

  Outcome Step(VectorView x, VectorView u, Random& /*random*/, VectorSpan next) const override {
    constexpr double kWall = -1.2;
    const double speed =
        std::clamp(x[1] + (0.001 * (u[0] - 1)) - (0.0025 * std::cos(3 * x[0])), -0.07, 0.07);
    const double position = std::clamp(x[0] + speed, kWall, 0.6);
    next << position, position == kWall ? std::max(speed, 0.0) : speed;
    return {.reward = -1, .terminated = position >= 0.5 && speed >= 0};
  }

  Puppet puppet() const override {
    std::string track;
    for (int k = 0; k < 36; ++k) {
      const double x = -1.2 + (0.05 * k);
      track += Formatted(R"(<geom class="fixed" fromto="{} 0 {} {} 0 {}" size=".008"/>)",
                         x + kShift, Height(x), x + 0.05 + kShift, Height(x + 0.05));
    }
    return Flat(track + Formatted(R"(<geom pos="{} 0 {}" size=".008 .06"/>
      <body><joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/><geom type="sphere" pos="0 0 .05" size=".05"/></body>)",
                                  0.5 + kShift, Height(0.5) + 0.06),
                1.5, 1.0 / 30);
  }
  std::vector<double> Pose(VectorView x) const override { return {x[0] + kShift, Height(x[0])}; }

 private:
  static constexpr double kShift = 0.3;  // Centres the picture.
  static double Height(double x) { return 0.45 * std::sin(3 * x); }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::MountainCar, "mountain_car",
            "Gymnasium's MountainCar-v0: swing an underpowered car up a hill.")
