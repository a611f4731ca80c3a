#include "plugins/common/mujoco/pushes.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "core/formatted.h"

namespace myna {

Pushes::Pushes(Options options, int body) : options_(std::move(options)), body_(body) {
  if (options_.force.size() != 2 || options_.force[0] > options_.force[1])
    throw InputError("system.push_force must be two numbers, the least and then the greatest.");
  if (active() && options_.steps > options_.every)
    throw InputError(
        Formatted("system.push_steps is {}, but must be at most system.push_every, which is {}.",
                  options_.steps, options_.every));
}

void Pushes::Apply(const Random& episode, std::optional<int> moment, const Physics& physics) const {
  if (!active() || Random(episode).Bits() == Random::Silent().Bits()) return;
  const int step = moment.value_or(0);
  Random random = episode.For(kPushStream).For(step / options_.every);
  const int since =
      (step % options_.every) - random.Below(std::max(options_.every - options_.steps, 1));
  const double angle = random.Uniform(0, 2 * std::numbers::pi);
  const double size = !moment || (since >= 0 && since < options_.steps)
                          ? random.Uniform(options_.force[0], options_.force[1])
                          : 0;
  physics->xfrc_applied[6 * body_] = size * std::cos(angle);
  physics->xfrc_applied[(6 * body_) + 1] = size * std::sin(angle);
}

}  // namespace myna
