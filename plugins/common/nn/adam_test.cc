#include <cmath>

#include "plugins/common/nn/adam.h"
#include "plugins/common/nn/every_target_test.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("Adam follows Algorithm 1 of its paper") {
  const Table<> gradients = RandomRows(30, 37);
  OnEveryTarget([&] {
    nn::Adam adam(37);
    std::vector<float> parameters(37);
    for (int t = 0; t < 30; ++t)
      adam.Step(Narrowed(gradients).values().subspan(37L * t, 37), 0.01, parameters);
    for (int i = 0; i < 37; ++i) {
      double m = 0;
      double v = 0;
      double theta = 0;
      for (int t = 1; t <= 30; ++t) {
        const double g = gradients[t - 1][i];
        m = (0.9 * m) + (0.1 * g);
        v = (0.999 * v) + (0.001 * g * g);
        theta -=
            0.01 * (m / (1 - std::pow(0.9, t))) / (std::sqrt(v / (1 - std::pow(0.999, t))) + 1e-8);
      }
      CHECK(std::abs(parameters[i] - theta) < 1e-6);
    }
  });
}

}  // namespace
}  // namespace myna::testing
