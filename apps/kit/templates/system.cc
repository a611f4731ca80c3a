#include "core/plugin.h"
#include "core/simple_system.h"

namespace myna {
namespace {

class Cart final : public SimpleSystem {
 public:
  struct Options {
    double mass = 1;

    void Declare(Schema& schema) { schema.Add("mass", mass, "In kilograms.").Above(0); }
  };

  Cart(Options& options, const Context& /*context*/)
      : SimpleSystem(/*state_size=*/2, Space::Box({-1}, {1}), /*horizon=*/100),
        mass_(options.mass) {}

  void Begin(Random& random, VectorSpan x) const override { random.Normal(x); }

  Outcome Step(VectorView x, VectorView u, Random& /*random*/, VectorSpan next) const override {
    next << x[0] + (0.1 * x[1]), x[1] + (0.1 * u[0] / mass_);
    return {.reward = -x.squaredNorm()};
  }

 private:
  double mass_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Cart, "my_plugin", "A cart on a rail.")
