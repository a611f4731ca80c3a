#include <cmath>

#include "core/plugin.h"
#include "plugins/common/stability/probing_metric.h"

namespace myna {
namespace {

class ClosedLoopSpectralRadius final : public ProbingMetric {
 public:
  using Options = NoOptions;

  ClosedLoopSpectralRadius(Options& /*options*/, const Context& context) : ProbingMetric(context) {}

  bool compares() const override { return false; }

  Config Measure(const Loop& subject) const override {
    const ClosedLoop loop = LoopOf(subject.driver);
    const std::vector<std::complex<double>> poles = loop.Poles();
    if (poles.empty()) {
      return Config::Entries{{"value", std::nan("")},
                             {"note", loop.has_equilibrium() ? "The loop cannot be linearised."
                                                             : "No equilibrium was found."}};
    }
    Config::List pairs;
    for (const std::complex<double> pole : poles)
      pairs.emplace_back(Config::List{pole.real(), pole.imag()});
    const VectorView x = loop.equilibrium();
    return Config::Entries{{"value", std::abs(poles.front())},
                           {"unstable", IsUnstable(loop, ExpertLoop())},
                           {"equilibrium", Config::List(x.begin(), x.end())},
                           {"poles", pairs}};
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::ClosedLoopSpectralRadius, "spectral_radius",
            "Spectral radius of the closed loop, linearised at its equilibrium.")
