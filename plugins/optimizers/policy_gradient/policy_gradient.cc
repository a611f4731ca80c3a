#include "core/plugin.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/reinforcement/actor_critic.h"

namespace myna {
namespace {

class PolicyGradient final : public ActorCritic {
 public:
  struct Options : ActorCritic::Options {
    double learning_rate = 0.5;

    void Declare(Schema& schema) {
      schema.Add("learning_rate", learning_rate, "The policy's step size, which stays the same.")
          .Above(0);
      ActorCritic::Options::Declare(schema);
    }
  };

  PolicyGradient(Options& options, const Context& context)
      : ActorCritic(options, context), rate_(static_cast<float>(options.learning_rate)) {}

 private:
  int64_t ImprovePolicy(std::span<float> parameters, VectorView advantages,
                        double /*progress*/) override {
    Column<float> gradient = MeanGradient(advantages, experience().size());
    nn::LimitNorm({gradient.data(), parameters.size()}, options().gradient_limit);
    Column<float>(parameters.data(), gradient.size()) -= rate_ * gradient;
    actor().Write();
    return 1;
  }

  float rate_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::PolicyGradient, "policy_gradient",
            "One plain gradient step on each batch: step (4) of the GAIL paper.")
