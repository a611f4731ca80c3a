#include <algorithm>
#include <cmath>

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
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::MountainCar, "mountain_car",
            "Gymnasium's MountainCar-v0: swing an underpowered car up a hill.")
