#include "plugins/common/stability/incremental_gain.h"

#include "core/plugin.h"

namespace myna {
namespace {

class IncrementalGain final : public ProbingMetric {
 public:
  using Options = NoOptions;

  IncrementalGain(Options& /*options*/, const Context& context) : ProbingMetric(context) {}

  bool compares() const override { return false; }

  Config Measure(const Loop& subject) const override {
    const Gains gains = MeasureGains(LoopOf(subject.driver), subject.episodes);
    return Config::Entries{{"value", gains.gamma},
                           {"exponent", gains.exponent},
                           {"zeta", gains.zeta},
                           {"gamma", gains.gamma}};
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::IncrementalGain, "incremental_gain",
            "How much the loop amplifies a change of start or an input: an empirical Psi.")
