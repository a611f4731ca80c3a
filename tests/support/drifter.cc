#include "tests/support/drifter.h"

namespace myna::testing {

Drifter::Drifter(const Settings& settings)
    : SimpleSystem(2,
                   Space::Box({-settings.limit, -settings.limit}, {settings.limit, settings.limit}),
                   settings.horizon),
      settings_(settings) {}

Drifter::Outcome Drifter::Step(VectorView x, VectorView u, Random& random, VectorSpan next) const {
  random.Normal(next, settings_.noise);
  next += settings_.growth * x + Eigen::Vector2d((2 * u[0]) + u[1], u[1]);
  return {.reward = -x.norm(), .terminated = next.norm() > settings_.fence};
}

Rig DrifterRig(const Drifter::Settings& settings, int64_t seed) {
  Rig rig(seed);
  rig.WithSystem(std::make_unique<Drifter>(settings)).WithExpert(std::make_unique<Damper>());
  return rig;
}

Trajectory Path(const std::vector<std::vector<double>>& points) {
  Trajectory path;
  path.states = {0, 2};
  for (const auto& point : points) path.states.Append(View(point));
  path.rewards.resize(points.size() - 1);
  return path;
}

}  // namespace myna::testing
