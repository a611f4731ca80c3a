#include "core/plugin.h"
#include "plugins/common/control/linear_quadratic.h"

namespace myna {
namespace {

class Lqr final : public FeedbackExpert, public RiccatiExpert {
 public:
  Lqr(Options& options, const Context& context) : RiccatiExpert(options, context) {}

  void Act(VectorView fields, VectorSpan action) const override {
    action = regulator().gain.view().lazyProduct(state()(fields));
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Lqr, "lqr", "The linear-quadratic regulator of a linear system.")
