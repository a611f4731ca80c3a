#include "core/demonstrations.h"
#include "core/plugin.h"
#include "plugins/common/adversarial/distance_metric.h"

namespace myna {
namespace {

/// Definition 2 of the GAIL paper.
class RDistance final : public DistanceMetric {
 public:
  RDistance(Options& options, const Context& context) : DistanceMetric(options, context) {
    if (context.demonstrations == nullptr) context.RequireExpert();
  }

  Config Measure(const Loop& loop) const override {
    const std::optional<VisitTable> own = Play(loop.driver, loop.episodes);
    const std::optional<VisitTable> expert = Reference(loop.episodes);
    if (!own || !expert) return Diverged();
    return Config::Entries{
        {"value", kappa() * ClassFor(*expert)->Distance(expert->visits(), own->visits())}};
  }

 private:
  std::optional<VisitTable> Reference(const Episodes& episodes) const {
    if (context().expert != nullptr) return Play({.expert = context().expert}, episodes);
    Demonstrations& shown = *context().demonstrations;
    return VisitsOf(shown.held_out().empty() ? shown.episodes() : shown.held_out());
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::RDistance, "r_distance",
    "The most by which a freshly fitted reward tells the policy's visits from the expert's.")
