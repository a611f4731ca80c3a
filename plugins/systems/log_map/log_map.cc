#include <cmath>

#include "core/plugin.h"
#include "plugins/common/control/driven_map.h"

namespace myna {
namespace {

/// The second example of Proposition 3.4 of the stability paper.
class LogMap final : public DrivenMap {
 public:
  using Options = EpisodeOptions;

  LogMap(Options& options, const Context& /*context*/) : DrivenMap(1, 1, options) {}

  void Drift(VectorView x, VectorSpan f) const override { f[0] = std::log1p(x[0] * x[0]); }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::LogMap, "log_map",
            "x' = log(1 + x^2) + u, which contracts in a metric that varies with x.")
