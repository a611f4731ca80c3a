#include "core/expert.h"
#include "core/plugin.h"

namespace myna {
namespace {

class Damper final : public FeedbackExpert {
 public:
  struct Options {
    double gain = 1;

    void Declare(Schema& schema) { schema.Add("gain", gain, "On the speed."); }
  };

  Damper(Options& options, const Context& context)
      : gain_(options.gain), x_(context.RequireSystem().Bind("state", context)) {
    const Space& actions = context.spaces->action;
    if (x_.size != 2 || actions.size() != 1 || actions.discrete)
      throw context.Mismatch(*context.system, "two states and one real action", "Try pendulum.");
  }

  void Act(VectorView fields, VectorSpan action) const override {
    action[0] = -gain_ * x_(fields)[1];
  }

 private:
  double gain_;
  Columns x_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Damper, "my_plugin", "Pushes against the speed.")
