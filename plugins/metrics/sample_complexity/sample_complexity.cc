#include <algorithm>
#include <cmath>
#include <optional>

#include "core/plugin.h"
#include "plugins/common/control/linear_algebra.h"
#include "plugins/common/stability/incremental_gain.h"

namespace myna {
namespace {

/// Theorems 4.3 and 4.4 of the stability paper, with a = b = 1 and the expert's measured a₁ and γ.
class SampleComplexity final : public ProbingMetric {
 public:
  struct Options : ExpertGainOptions {
    std::optional<double> alpha;
    std::optional<int> rounds;
    std::optional<int> trajectories;

    void Declare(Schema& schema) {
      ExpertGainOptions::Declare(schema);
      schema.Add("alpha", alpha, "The run's mixing rate, to check against Theorem 4.4.")
          .Above(0)
          .AtMost(1);
      schema.Add("rounds", rounds, "Its E, likewise.").AtLeast(1);
      schema.Add("trajectories", trajectories, "Its m, likewise.").AtLeast(1);
    }
  };

  SampleComplexity(Options& options, const Context& context)
      : ProbingMetric(context), options_(options) {
    context.RequireExpert();
  }

  bool compares() const override { return true; }

  Config Measure(const Loop& subject) const override {
    const Gains gains = options_.Resolve(*ExpertLoop(), subject.episodes);
    const double a = gains.exponent;
    Config findings =
        Config::Entries{{"value", a},
                        {"bc", Rates((1 - (1 / a)) * (1 + (1 / a)), 1 / (2 * a))},
                        {"cmile", Rates((1 - (1 / a)) * (2 + (1 / (2 * a))), 1 / (2 * a * a))}};
    if (!options_.alpha || !options_.rounds || !options_.trajectories) return findings;

    const double alpha = *options_.alpha;
    const double growth = Lipschitz(subject) * std::max(gains.gamma, 1.0) *
                          std::pow(model().system().horizon(), 1 - (1 / a));
    const double most_alpha = std::min(0.5, 1 / growth);
    const double least_rounds = std::log(1 / alpha) / alpha;
    const bool divides = *options_.trajectories % *options_.rounds == 0;
    findings.Set(
        "conditions",
        Config::Entries{{"met", alpha <= most_alpha && *options_.rounds >= least_rounds && divides},
                        {"alpha", alpha},
                        {"most_alpha", most_alpha},
                        {"rounds", *options_.rounds},
                        {"least_rounds", least_rounds},
                        {"rounds_divide_trajectories", divides}});
    return findings;
  }

 private:
  // The loss is at most T^horizon / m^trajectories, so a fixed loss takes m ∝ T^(horizon /
  // trajectories).
  static Config Rates(double horizon, double trajectories) {
    return Config::Entries{{"horizon_power", horizon},
                           {"trajectories_power", -trajectories},
                           {"trajectories_needed_power", horizon / trajectories},
                           {"sublinear", horizon < trajectories}};
  }

  // L_Δ, sampled for this one policy. The theorem's, over the whole class, can only be larger.
  double Lipschitz(const Loop& subject) const {
    const ClosedLoop own = LoopOf(subject.driver);
    const ClosedLoop& expert = *ExpertLoop();
    const Table<> starts = model().Starts(FirstOf(subject.episodes, 32));
    double most = 1;
    for (Eigen::Index i = 0; i < starts.rows(); ++i) {
      most = std::max(most, OperatorNorm(Table<>(own.JacobianAt(starts[i]).view() -
                                                 expert.JacobianAt(starts[i]).view())
                                             .view()));
    }
    return most;
  }

  Options options_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::SampleComplexity, "sample_complexity",
    "The rates in horizon and data that the stability paper's theorems give for this expert.")
