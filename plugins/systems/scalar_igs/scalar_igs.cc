#include <cmath>

#include "core/plugin.h"
#include "plugins/common/control/driven_map.h"

namespace myna {
namespace {

/// Proposition 3.5 of the stability paper.
class ScalarIgs final : public DrivenMap {
 public:
  struct Options : EpisodeOptions {
    double p = 1;
    double eta = 0.3;

    void Declare(Schema& schema) {
      schema.Add("p", p, "The larger it is, the more slowly a small state decays.").Above(0);
      schema.Add("eta", eta, "The step size. The paper proves stability below 4 / (5 + p).")
          .Above(0);
      EpisodeOptions::Declare(schema);
    }
  };

  ScalarIgs(Options& options, const Context& /*context*/)
      : DrivenMap(1, options.eta, options), p_(options.p), eta_(options.eta) {}

  void Drift(VectorView x, VectorSpan f) const override {
    f[0] = x[0] -
           (eta_ * x[0] / (1 + std::pow(std::abs(x[0]), -p_)));  // Finite even where |x|^p is not.
  }

 private:
  double p_;
  double eta_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::ScalarIgs, "scalar_igs",
            "A scalar system that is stable, but only polynomially, with exponent 1 + p.")
