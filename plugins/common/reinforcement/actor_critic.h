#pragma once

#include <functional>
#include <vector>

#include "core/optimizer.h"
#include "core/schema.h"
#include "plugins/common/reinforcement/actor.h"
#include "plugins/common/reinforcement/critic.h"
#include "plugins/common/reinforcement/sampler.h"

namespace myna {

/// What the optimizers share: they collect a batch, estimate its advantages with a critic, and
/// train that critic. They differ in how the policy then moves.
class ActorCritic : public Optimizer {
 public:
  struct Options {
    int slots = 64;
    int steps = 128;
    int epochs = 4;
    int batch_size = 256;
    double discount = 0.99;
    double lambda = 0.95;
    double entropy = 0;
    double gradient_limit = 0.5;
    double deviation = 0.5;
    std::vector<int> critic_hidden{64, 64};
    double critic_learning_rate = 2e-3;
    Precision precision = Precision::kBfloat16;

    void Declare(Schema& schema);
  };

  const Experience& Collect(bool continuing) final;
  double SquaredGradient(std::span<const double> rewards, double absorbing) final;
  Figures Improve(std::span<const double> rewards, double absorbing, double progress) final;
  Cost cost() const final;
  void Save(Archive out) const override;
  void Load(const Archive& in) override;

 protected:
  ActorCritic(const Options& options, const Context& context);

  /// Moves the actor's vector and writes it, given advantages of mean 0 and deviation 1. Returns
  /// the steps that it took.
  virtual int64_t ImprovePolicy(std::span<float> parameters, VectorView advantages,
                                double progress) = 0;

  const Options& options() const { return options_; }
  const Experience& experience() const { return *experience_; }
  Actor& actor() { return actor_; }
  /// Returns the policy gradient of the mean loss over the batch's first rows, after Actor::Read.
  Column<float> MeanGradient(VectorView advantages, int count);
  /// Deals the batch out `epochs` times, and returns the number of minibatches.
  int64_t ForEachMinibatch(const std::function<void(const Minibatch&)>& step) const;

 private:
  /// The critic's values count rewards in this unit, and so stay within about ±5 whatever the
  /// discount.
  double Unit() const { return 5 * (1 - options_.discount); }
  std::vector<double> AdvantagesOf(std::span<const double> rewards, double absorbing,
                                   double lambda) const;

  Options options_;
  Sampler sampler_;
  Actor actor_;
  Critic critic_;
  Random shuffles_;
  const Experience* experience_ = nullptr;
  std::vector<double> values_;
  std::vector<double> next_values_;
  int64_t rounds_ = 0;
  int64_t policy_steps_ = 0;
};

}  // namespace myna
