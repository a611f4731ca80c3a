#include <algorithm>
#include <cmath>
#include <vector>
#include "core/plugin.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/reinforcement/actor_critic.h"

namespace myna {
namespace {

class Ppo final : public ActorCritic {
 public:
  struct Options : ActorCritic::Options {
    double learning_rate = 3e-3;
    double clip = 0.2;
    double divergence_limit = 0.03;

    void Declare(Schema& schema) {
      schema
          .Add("learning_rate", learning_rate,
               "The policy's first step size, which falls in a line to zero.")
          .Above(0);
      schema.Add("clip", clip, "How far an action's probability ratio may move from 1 with profit.")
          .Above(0);
      schema
          .Add("divergence_limit", divergence_limit,
               "A round's move is shortened until its mean Kullback-Leibler divergence is at most "
               "this.")
          .Above(0)
          .AllowInfinite();
      ActorCritic::Options::Declare(schema);
    }
  };

  Ppo(Options& options, const Context& context)
      : ActorCritic(options, context),
        rate_(options.learning_rate),
        clip_(options.clip),
        limit_(options.divergence_limit),
        adam_(actor().size()) {}

  void Save(Archive out) const override {
    ActorCritic::Save(out);
    adam_.Save(out.Scope("adam"));
  }

  void Load(const Archive& in) override {
    ActorCritic::Load(in);
    adam_.Load(in.Scope("adam"));
  }

 private:
  int64_t ImprovePolicy(std::span<float> parameters, VectorView advantages,
                        double progress) override {
    const ClippedSurrogate loss =
        actor().Surrogate(experience(), advantages, clip_, options().entropy);
    const std::vector<float> start(parameters.begin(), parameters.end());
    const std::vector<float> deviations(actor().policy().deviations().begin(),
                                        actor().policy().deviations().end());
    const int64_t steps = ForEachMinibatch([&](const Minibatch& batch) {
      const std::span<float> gradient = actor().Gradient(batch, loss);
      nn::LimitNorm(gradient, options().gradient_limit * static_cast<double>(batch.rows.size()));
      adam_.Step(gradient, rate_ * (1 - progress), parameters);
      actor().Write();
    });

    // The clip only stops pulling. Once a policy is sharp its gradients are rare, Adam magnifies
    // them, and one round can carry it far past the clip and undo all that it has learned.
    while (std::isfinite(limit_)) {
      const double divergence = actor().Divergence(experience(), deviations);
      if (divergence <= limit_ || !std::isfinite(divergence)) break;
      const auto share =
          static_cast<float>(std::clamp(0.9 * std::sqrt(limit_ / divergence), 0.3, 0.9));
      for (size_t i = 0; i < start.size(); ++i)
        parameters[i] = std::lerp(start[i], parameters[i], share);
      actor().Write();
    }
    return steps;
  }

  double rate_;
  double clip_;
  double limit_;
  nn::Adam adam_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Ppo, "ppo", "Proximal policy optimisation, with a critic of its own.")
