#include <algorithm>
#include <cmath>

#include "core/demonstrations.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/adversarial/distance_metric.h"
#include "plugins/metrics/generalization_gap/correlation_time.h"

namespace myna {
namespace {

/// Definition 3 of the GAIL paper, beside the rate of its Theorem 1.
class GeneralizationGap final : public DistanceMetric {
 public:
  struct Options : DistanceMetric::Options {
    double delta = 0.05;

    void Declare(Schema& schema) {
      DistanceMetric::Options::Declare(schema);
      schema.Add("delta", delta, "The chance with which the rate may fail.").Above(0).Below(1);
    }
  };

  GeneralizationGap(Options& options, const Context& context)
      : DistanceMetric(options, context),
        delta_(options.delta),
        shown_(context.RequireDemonstrations()) {
    if (shown_.outline().episodes == 0 || shown_.outline().held_out == 0) {
      throw MismatchError(
          Formatted("{} needs both the demonstrations that the policy was trained on and some "
                    "that were held out. Train with demonstrations.holdout above 0.",
                    context.label));
    }
  }

  Config Measure(const Loop& loop) const override {
    const std::optional<VisitTable> own = Play(loop.driver, loop.episodes);
    if (!own) return Diverged();
    const VisitTable training = VisitsOf(shown_.episodes());
    const VisitTable held_out = VisitsOf(shown_.held_out());
    // The class must not depend on the training demonstrations.
    const auto reward = ClassFor(held_out);
    const auto distance = [&](const VisitTable& a, const VisitTable& b) {
      return kappa() * reward->Distance(a.visits(), b.visits());
    };
    const double seen = distance(training, *own);
    const double unseen = distance(held_out, *own);

    const auto steps = static_cast<double>(training.rows());
    const double length = steps / static_cast<double>(shown_.episodes().size());
    // ζ for β(k) = exp(−k / τ). Episodes are independent, so none needs a longer block than itself.
    const double zeta =
        std::clamp(CorrelationTime(shown_.held_out()) * std::log(length / delta_), 1.0, length);
    Config findings = Config::Entries{{"value", std::abs(seen - unseen)},
                                      {"training_distance", seen},
                                      {"held_out_distance", unseen},
                                      {"sampling_error", distance(training, held_out)},
                                      {"steps", training.rows()},
                                      {"mixing_time", zeta},
                                      {"rate", std::nan("")}};
    if (const auto capacity = reward->capacity()) {
      findings.Set("rate", Rate(*capacity, steps / zeta));
    } else {
      findings.Set(
          "note",
          std::string(
              "The corollaries cover kernel rewards, and neural ones with spectral norms."));
    }
    return findings;
  }

 private:
  // Theorem 1 with its constant taken as 1, for m independent blocks.
  double Rate(const Reward::Capacity& size, double m) const {
    const double log_cover =
        size.parameters * std::log1p(kappa() * size.sensitivity * std::sqrt(m));
    return kappa() * size.bound * (std::sqrt(log_cover) + std::sqrt(-std::log(delta_))) /
           std::sqrt(m);
  }

  double delta_;
  Demonstrations& shown_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::GeneralizationGap, "generalization_gap",
            "How far the R-distance to the training demonstrations is from that to held-out ones.")
