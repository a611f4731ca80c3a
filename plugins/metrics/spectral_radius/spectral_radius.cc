#include <cmath>

#include "core/plugin.h"
#include "plugins/common/control/linear_algebra.h"
#include "plugins/common/stability/closed_loop.h"

namespace myna {
namespace {

class ClosedLoopSpectralRadius final : public ProbingMetric {
 public:
  using Options = NoOptions;

  ClosedLoopSpectralRadius(Options& /*options*/, const Context& context) : ProbingMetric(context) {}

  bool compares() const override { return false; }

  Config Measure(const Loop& subject) const override {
    const ClosedLoop loop(model(), subject.driver);
    if (!loop.has_equilibrium())
      return Config::Entries{{"value", std::nan("")}, {"note", "No equilibrium was found."}};
    const VectorView x = loop.equilibrium();
    return Config::Entries{{"value", SpectralRadius(loop.JacobianAt(x).view())},
                           {"equilibrium", Config::List(x.begin(), x.end())}};
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::ClosedLoopSpectralRadius, "spectral_radius",
            "Spectral radius of the closed loop, linearised at its equilibrium.")
