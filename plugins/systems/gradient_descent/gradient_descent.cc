
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/control/driven_map.h"

namespace myna {
namespace {

/// The third example of Proposition 3.4 of the stability paper, on the potential
///   V(x) = Σ μ xᵢ² / 2 + (L − μ) (xᵢ² / 2 − log cosh xᵢ),
/// whose curvature rises from μ at the origin to L far from it.
class GradientDescent final : public DrivenMap {
 public:
  struct Options : EpisodeOptions {
    int dimension = 2;
    double mu = 0.2;
    double smoothness = 1;
    double eta = 0.5;

    void Declare(Schema& schema) {
      schema.Add("dimension", dimension, "Size of the state and of the action.")
          .AtLeast(1)
          .AtMost(1e6);
      schema.Add("mu", mu, "The potential's least curvature.").Above(0);
      schema.Add("smoothness", smoothness, "L, its greatest curvature.").Above(0);
      schema.Add("eta", eta, "The step size. The paper proves contraction up to 1 / L.").Above(0);
      EpisodeOptions::Declare(schema);
    }
  };

  GradientDescent(Options& options, const Context& /*context*/)
      : DrivenMap(options.dimension, -options.eta, options), options_(options) {
    if (options.mu > options.smoothness) {
      throw InputError(Formatted("system.mu = {} must be at most system.smoothness = {}.",
                                 options.mu, options.smoothness));
    }
  }

  void Drift(VectorView x, VectorSpan f) const override {
    const double l = options_.smoothness;
    f = x - options_.eta * (l * x - (l - options_.mu) * x.array().tanh().matrix());
  }

 private:
  Options options_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::GradientDescent, "gradient_descent",
            "x' = x - eta (grad V(x) + u), on a strongly convex potential.")
