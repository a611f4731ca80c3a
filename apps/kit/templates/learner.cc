#include "core/plugin.h"
#include "plugins/common/supervised/interactive_learner.h"

namespace myna {
namespace {

// A learner that does not fit an expert's labels derives from Learner.
class Forgetful final : public InteractiveLearner {
 public:
  struct Options : InteractiveOptions {
    Options() : InteractiveOptions(/*default_steps=*/500, /*default_final_factor=*/4) {}
  };

  Forgetful(Options& options, const Context& context)
      : InteractiveLearner(options, /*aggregate=*/false, context) {}

  Figures Iterate() override {
    CollectRound(network());
    return FitRound();
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Forgetful, "my_plugin", "DAgger on the newest round's data alone.")
