#include "core/random.h"

#include <cmath>
#include <numbers>

namespace myna {

// Box-Muller. std::normal_distribution may give other numbers in another standard library.
double Random::Normal() {
  if (key_ == 0) return 0;
  const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
  return radius * std::cos(2 * std::numbers::pi * Uniform());
}

void Random::Normal(VectorSpan values, double deviation) {
  for (double& value : values) value = deviation * Normal();
}

}  // namespace myna
