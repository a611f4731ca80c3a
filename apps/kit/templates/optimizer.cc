#include "core/plugin.h"
#include "plugins/common/reinforcement/actor_critic.h"

namespace myna {
namespace {

class SignStep final : public ActorCritic {
 public:
  struct Options : ActorCritic::Options {
    double learning_rate = 0.01;

    void Declare(Schema& schema) {
      schema.Add("learning_rate", learning_rate, "The first step's size, which falls to zero.")
          .Above(0);
      ActorCritic::Options::Declare(schema);
    }
  };

  SignStep(Options& options, const Context& context)
      : ActorCritic(options, context), rate_(options.learning_rate) {}

 private:
  int64_t ImprovePolicy(std::span<float> parameters, VectorView advantages,
                        double progress) override {
    const Column<float> gradient = MeanGradient(advantages, experience().size());
    Column<float>(parameters.data(), gradient.size()) -=
        static_cast<float>(rate_ * (1 - progress)) * gradient.cwiseSign();
    actor().Write();
    return 1;
  }

  double rate_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::SignStep, "my_plugin", "Steps along the signs of the policy gradient.")
