#include <cmath>
#include <limits>
#include <memory>
#include <vector>

#include "core/formatted.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/plugin.h"
#include "core/state_limits.h"
#include "plugins/common/control/failed_plans.h"
#include "plugins/common/control/linear_quadratic.h"
#include "plugins/common/control/matrix_options.h"
#include "plugins/common/control/model.h"
#include "plugins/experts/linear_mpc/planner.h"

namespace myna {
namespace {

class LinearMpc final : public Expert, public RiccatiExpert, public StateLimits {
 public:
  struct Options : RiccatiExpert::Options {
    int horizon = 20;
    Table<> state_limit = Scalar(std::numeric_limits<double>::infinity());
    bool soft = false;

    void Declare(Schema& schema) {
      RiccatiExpert::Options::Declare(schema);
      schema
          .Add("horizon", horizon, "Steps that it plans ahead. The input limits are the system's.")
          .AtLeast(1);
      schema.Add("state_limit", state_limit, "The largest size of each state, or one for all.")
          .Above(0)
          .AllowInfinite();
      schema.Add("soft", soft, "Accept starts from which the state limits cannot be kept.");
    }
  };

  LinearMpc(Options& options, const Context& context)
      : RiccatiExpert(options, context),
        state_limit_(VectorOption(options.state_limit, state().size, "expert.state_limit")),
        planner_(Condense(options, context)) {
    if (!options.soft) RequireFeasibleStarts(context);
  }

  std::unique_ptr<Labeler> Start(int /*slots*/) const override {
    return std::make_unique<Planning>(*this);
  }

  Space state_limits() const override {
    std::vector<double> low = state_limit_;
    for (double& limit : low) limit = -limit;
    return Space::Box(low, state_limit_);
  }

  std::vector<std::string> warnings() const override {
    return failed_.Warnings(label(), "the regulator's action, clipped");
  }

 private:
  class Planning final : public Labeler {
   public:
    explicit Planning(const LinearMpc& expert) : expert_(expert) {}

    void Label(const Batch& batch, MatrixSpan actions) override {
      for (int slot = 0; slot < batch.size(); ++slot) {
        if (!batch.running(slot)) continue;
        const VectorView x = expert_.state()(batch.states()[slot]);
        if (!expert_.planner_.Plan(x, actions[slot]).converged) expert_.failed_.Note();
      }
    }

   private:
    const LinearMpc& expert_;
  };

  Planner Condense(const Options& options, const Context& context) const {
    const Space& inputs = context.system->spaces().action;
    if (View(inputs.low).maxCoeff() >= 0 || View(inputs.high).minCoeff() <= 0) {
      throw context.Mismatch(*context.system, "action limits on either side of zero",
                             "Shift its input.");
    }
    const double side =
        2.0 * options.horizon * static_cast<double>(plant().b().rows() + (2 * plant().b().cols()));
    constexpr double kMatricesInFlight = 8;
    RequireMemory(kMatricesInFlight * Threads() * sizeof(double) * side * side,
                  Formatted("expert.horizon = {}", options.horizon));
    return {plant(), regulator(), options.horizon, inputs, state_limit_};
  }

  void RequireFeasibleStarts(const Context& context) const {
    constexpr int kStarts = 100;
    if (!state_limits().bounded()) return;
    const Table<> starts =
        Model(context, "").Starts({.stream = Random(0, "feasibility"), .count = kStarts});
    Table<> action(1, plant().b().cols());
    int infeasible = 0;
    double worst = 0;
    for (int i = 0; i < kStarts; ++i) {
      const double excess = planner_.Plan(starts[i], action[0]).excess;
      infeasible += excess > 1e-3 ? 1 : 0;
      worst = std::max(worst, excess);
    }
    if (infeasible == 0) return;
    throw InputError(Formatted(
        "The MPC is infeasible from {} of {} sampled starts: no input within system.input_limit "
        "keeps the state within expert.state_limit, which it must exceed by up to {:.3g}%. Widen a "
        "limit, lower system.start_deviation, or set expert.soft = true to exceed it as little as "
        "possible.",
        infeasible, kStarts, 100 * worst));
  }

  std::vector<double> state_limit_;
  Planner planner_;
  FailedPlans failed_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::LinearMpc, "linear_mpc",
            "Model-predictive control of a linear system, within input and state limits.")
