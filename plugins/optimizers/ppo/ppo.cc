#include <algorithm>
#include <cmath>
#include <vector>

#include "core/gaussian_head.h"
#include "core/optimizer.h"
#include "core/parallel.h"
#include "core/plugin.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/reinforcement/advantages.h"
#include "plugins/common/reinforcement/sampler.h"
#include "plugins/common/reinforcement/surrogate.h"
#include "plugins/common/supervised/shuffler.h"
#include "plugins/optimizers/ppo/critic.h"

namespace myna {
namespace {

class Ppo final : public Optimizer {
 public:
  struct Options {
    int slots = 64;
    int steps = 128;
    int epochs = 4;
    int batch_size = 256;
    double learning_rate = 3e-3;
    double discount = 0.99;
    double lambda = 0.95;
    double clip = 0.2;
    double entropy = 0;
    double gradient_limit = 0.5;
    double deviation = 0.5;
    std::vector<int> critic_hidden{64, 64};
    double critic_learning_rate = 2e-3;
    Precision precision = Precision::kMixed;

    void Declare(Schema& schema) {
      schema.Add("slots", slots, "Episodes that run side by side.").AtLeast(1);
      schema.Add("steps", steps, "Steps that each takes in a round.").AtLeast(1);
      schema.Add("epochs", epochs, "Passes over a round's experience.").AtLeast(1);
      schema.Add("batch_size", batch_size, "Samples in an optimizer step.").AtLeast(1);
      schema
          .Add("learning_rate", learning_rate,
               "The policy's first step size, which falls in a line to zero.")
          .Above(0);
      schema.Add("discount", discount, "Gamma.").AtLeast(0).Below(1);
      schema.Add("lambda", lambda, "Of generalised advantage estimation.").AtLeast(0).AtMost(1);
      schema.Add("clip", clip, "How far an action's probability ratio may move from 1 with profit.")
          .Above(0);
      schema.Add("entropy", entropy, "Weight on the policy's entropy.").AtLeast(0);
      schema.Add("gradient_limit", gradient_limit, "The largest norm of a step's mean gradient.")
          .Above(0)
          .AllowInfinite();
      schema
          .Add("deviation", deviation,
               "A real action's first deviation, as a share of half its range, or of 1 if it has "
               "no limits.")
          .Above(0);
      schema.Add("critic_hidden", critic_hidden, "Width of each of the critic's hidden layers.")
          .AtLeast(1);
      schema.Add("critic_learning_rate", critic_learning_rate, "The critic's step size.").Above(0);
      schema.Choice("precision", precision, {"float32", "mixed"},
                    "mixed multiplies in bfloat16 in the backward pass, where the processor does "
                    "that faster.");
    }
  };

  Ppo(Options& options, const Context& context)
      : options_(options),
        sampler_(options.slots, options.steps, context),
        policy_(context.RequirePolicy()),
        trainable_(context.Require<Trainable>(policy_, "Choose another policy.")),
        head_(policy_.spaces().action.discrete
                  ? nullptr
                  : &context.Require<GaussianHead>(policy_, "Choose another policy.")),
        adam_(trainable_.parameter_count() +
              (head_ != nullptr ? policy_.spaces().action.size() : 0)),
        critic_(options.critic_hidden, context),
        shuffles_(context.seed, "shuffle") {}

  const Experience& Collect() override {
    if (rounds_ == 0) Begin();
    return *(experience_ = &sampler_.Collect(policy_));
  }

  Figures Improve(std::span<const double> rewards, double absorbing, double progress) override {
    const Experience& e = *experience_;
    // Values then stay within about ±5, whatever the discount.
    const double unit = 5 * (1 - options_.discount);
    const Table<> scaled(unit * View(rewards));
    const auto [values, next_values] = critic_.Values(e);
    const std::vector<double> advantages =
        Advantages(e, scaled.values(), values, next_values, unit * absorbing, options_.discount,
                   options_.lambda);
    const Table<float> targets(View(advantages) + View(values));

    // The two networks share nothing, so each can have a core.
    double critic_loss = 0;
    ParallelFor(2, [&](int which) {
      if (which == 0) {
        ImprovePolicy(advantages, options_.learning_rate * (1 - progress));
        return;
      }
      ForEachBatch([&](const Minibatch& batch) {
        critic_loss = critic_.Step(batch, targets.values(), options_.critic_learning_rate,
                                   options_.gradient_limit);
      });
    });
    ++rounds_;
    return {{"critic_loss", critic_loss}};
  }

  Cost cost() const override {
    return {.environment_steps = sampler_.steps_taken(),
            .optimizer_steps = rounds_ * StepsPerRound()};
  }

  void Save(Archive out) const override {
    sampler_.Save(out.Scope("sampler"));
    adam_.Save(out.Scope("adam"));
    critic_.Save(out.Scope("critic"));
    out.PutInteger("rounds", rounds_);
  }

  void Load(const Archive& in) override {
    sampler_.Load(in.Scope("sampler"));
    adam_.Load(in.Scope("adam"));
    critic_.Load(in.Scope("critic"));
    rounds_ = in.GetInteger("rounds");
  }

 private:
  int Rows() const { return options_.slots * options_.steps; }
  int BatchSize() const { return std::min(options_.batch_size, Rows()); }
  int64_t StepsPerRound() const { return int64_t{options_.epochs} * (Rows() / BatchSize()); }

  // Gives a policy that has no spread one, and fits the normalisers to a first batch.
  void Begin() {
    const Space& space = policy_.spaces().action;
    Table<float> ends(2, space.size());
    std::vector<float> deviations(policy_.deviations().begin(), policy_.deviations().end());
    for (int j = 0; j < space.size(); ++j) {
      const bool limited = std::isfinite(space.high[j] - space.low[j]);
      ends.span().col(j) << static_cast<float>(limited ? space.low[j] : -1),
          static_cast<float>(limited ? space.high[j] : 1);
      if (head_ != nullptr && deviations[j] == 0)
        deviations[j] = static_cast<float>(options_.deviation) * (ends[1][j] - ends[0][j]) / 2;
    }
    if (head_ != nullptr) head_->SetDeviations(deviations);
    const Experience& first = sampler_.Collect(policy_);
    trainable_.Calibrate(first.observations.view(), ends.view());
    critic_.Calibrate(first.observations.view());
  }

  void ForEachBatch(const std::function<void(const Minibatch&)>& step) const {
    Shuffler shuffler(Rows(), BatchSize(), shuffles_.For(rounds_), 0);
    for (int64_t i = 0; i < StepsPerRound(); ++i) {
      step({.observations = experience_->observations.view(),
            .rows = shuffler.Next(),
            .precision = options_.precision});
    }
  }

  void ImprovePolicy(const std::vector<double>& advantages, double rate) {
    const Eigen::ArrayXd centred = View(advantages).array() - View(advantages).mean();
    const Eigen::ArrayXf standard =
        (centred / (std::sqrt(centred.square().mean()) + 1e-8)).cast<float>();

    // The log deviations follow the network's parameters.
    std::vector<float> parameters = trainable_.parameters();
    const size_t count = parameters.size();
    for (const float deviation : policy_.deviations()) parameters.push_back(std::log(deviation));
    std::vector<float> gradient(parameters.size());
    const std::span<float> log_deviations = std::span(parameters).subspan(count);
    const ClippedSurrogate loss(*experience_, {standard.begin(), standard.end()}, log_deviations,
                                options_.clip, options_.entropy);

    ForEachBatch([&](const Minibatch& batch) {
      trainable_.Gradient(batch, loss, std::span(gradient).first(count));
      std::ranges::fill(std::span(gradient).subspan(count), 0.0F);
      loss.AddDeviationGradient(batch.rows, std::span(gradient).subspan(count));
      nn::LimitNorm(gradient, options_.gradient_limit * BatchSize());
      adam_.Step(gradient, rate, parameters);
      trainable_.SetParameters(std::span(parameters).first(count));
    });
    nn::RequireFinite(parameters, "learner.optimizer.learning_rate");
    if (head_ == nullptr) return;
    for (float& value : log_deviations) value = std::exp(value);
    head_->SetDeviations({log_deviations.begin(), log_deviations.end()});
  }

  Options options_;
  Sampler sampler_;
  Policy& policy_;
  Trainable& trainable_;
  GaussianHead* head_;
  nn::Adam adam_;
  Critic critic_;
  Random shuffles_;
  const Experience* experience_ = nullptr;
  int64_t rounds_ = 0;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Ppo, "ppo", "Proximal policy optimisation, with a critic of its own.")
