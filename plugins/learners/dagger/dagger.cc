#include "core/plugin.h"
#include "plugins/common/supervised/interactive_learner.h"

namespace myna {
namespace {

class Dagger final : public InteractiveLearner {
 public:
  struct Options : InteractiveOptions {
    // Only the last network is kept, so most of the steps go to it.
    Options() : InteractiveOptions(/*default_steps=*/1000, /*default_final_factor=*/48) {}
  };

  Dagger(Options& options, const Context& context)
      : InteractiveLearner(options, /*aggregate=*/true, context) {}

  Figures Iterate() override {
    CollectRound(network());
    return FitRound();
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Dagger, "dagger",
            "DAgger: the expert labels the states that the learner visits, and all data is kept.")
