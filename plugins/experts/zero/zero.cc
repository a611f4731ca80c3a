#include "core/expert.h"
#include "core/plugin.h"

namespace myna {
namespace {

class Zero final : public FeedbackExpert {
 public:
  using Options = NoOptions;

  Zero(Options& /*options*/, const Context& /*context*/) {}

  void Act(VectorView /*state*/, VectorSpan action) const override { action.setZero(); }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Zero, "zero", "Does nothing, which suits a system that is stable by itself.")
