#include "plugins/common/reinforcement/advantages.h"

namespace myna {

std::vector<double> Advantages(const Experience& experience, std::span<const double> rewards,
                               std::span<const double> values, std::span<const double> next_values,
                               double absorbing, double discount, double lambda) {
  std::vector<double> advantages(experience.size());
  for (int row = experience.size() - 1; row >= 0; --row) {
    const Ending ending = experience.endings[row];
    const bool continues = ending == Ending::kRunning && (row + 1) % experience.steps_per_slot != 0;
    const double future =
        ending == Ending::kTerminated ? absorbing / (1 - discount) : next_values[row];
    advantages[row] = rewards[row] + (discount * future) - values[row] +
                      (continues ? discount * lambda * advantages[row + 1] : 0);
  }
  return advantages;
}

}  // namespace myna
