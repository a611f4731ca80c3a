
#include "core/expert.h"
#include "core/formatted.h"
#include "core/plugin.h"

namespace myna {
namespace {

class Cancel final : public FeedbackExpert {
 public:
  using Options = NoOptions;

  Cancel(Options& /*options*/, const Context& context)
      : disturbance_(context.RequireSystem().Bind("disturbance", context)) {
    const int actions = context.system->spaces().action.size();
    if (disturbance_.size != actions) {
      throw context.Mismatch(*context.system,
                             Formatted("a disturbance of the action's size, {}", actions),
                             "Choose another expert.");
    }
  }

  void Act(VectorView state, VectorSpan action) const override { action = -disturbance_(state); }

 private:
  Columns disturbance_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Cancel, "cancel", "Plays the negative of the system's field \"disturbance\".")
