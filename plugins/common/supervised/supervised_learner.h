#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/learner.h"
#include "core/rollout.h"
#include "core/schema.h"
#include "plugins/common/supervised/samples.h"
#include "plugins/common/supervised/trainer.h"

namespace myna {

enum class LossKind : uint8_t { kNorm, kWeightedNorm };

struct SupervisedOptions {
  int trajectories = 250;
  LossKind loss = LossKind::kNorm;
  TrainerOptions trainer;
  int default_steps;

  explicit SupervisedOptions(int default_steps) : default_steps(default_steps) {}
  void Declare(Schema& schema);
};

/// What the learners that fit a policy to an expert's labels have in common: they collect labelled
/// rollouts, train on them, and count what that costs.
class SupervisedLearner : public Learner {
 public:
  const Policy& policy() const override { return network_; }
  Cost cost() const override { return cost_; }
  std::vector<std::string> warnings() const override;
  void Save(Archive out) const override;
  void Load(const Archive& in) override;

 protected:
  SupervisedLearner(SupervisedOptions& options, const Context& context);

  /// Rolls out the next `count` training episodes under the given mixture of the expert and
  /// `policy`, which may be null, and adds them to `samples` with the expert's labels.
  void Collect(int count, const Policy* policy, double expert_weight, Samples& samples);
  /// Trains network() on samples(), and returns the loss.
  double Train(const Stretch& stretch);

  const System& system() const { return system_; }
  /// The policy that is trained.
  Policy& network() { return network_; }
  Trainable& trainable() { return trainable_; }
  Samples& samples() { return samples_; }
  const Samples& samples() const { return samples_; }

 private:
  const System& system_;
  const Expert& expert_;
  Policy& network_;
  Trainable& trainable_;
  Random episodes_;
  Samples samples_;
  Trainer trainer_;
  Cost cost_;
  int64_t diverged_ = 0;
};

}  // namespace myna
