#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/learner.h"
#include "core/schema.h"
#include "plugins/common/supervised/collector.h"
#include "plugins/common/supervised/jacobian_matching.h"
#include "plugins/common/supervised/stability_constraint.h"
#include "plugins/common/supervised/trainer.h"
#include "plugins/common/supervised/trust_region.h"

namespace myna {

enum class LossKind : uint8_t { kNorm, kWeightedNorm };

struct SupervisedOptions : CollectorOptions {
  LossKind loss = LossKind::kNorm;
  double jacobian_weight = 0;
  TrainerOptions trainer;
  TrustRegion::Options trust_region;
  StabilityConstraint::Options stability;

  explicit SupervisedOptions(int default_steps) : trainer(default_steps) {}
  void Declare(Schema& schema);
  /// For the learners that follow Algorithm 2 of the stability paper.
  void DeclareConstraints(Schema& schema);
};

/// What the learners that fit a policy to an expert's labels have in common: they collect labelled
/// rollouts, and solve Algorithm 2 of the stability paper on them.
class SupervisedLearner : public Learner {
 public:
  const Policy& policy() const override { return network_; }
  const Certificate* certificate() const override;
  Cost cost() const override { return collector_.cost(); }
  Figures findings() const override { return findings_; }
  std::vector<std::string> warnings() const override;
  void Save(Archive out) const override;
  void Load(const Archive& in) override;

 protected:
  /// The samples will hold at most `kept_trajectories` episodes.
  SupervisedLearner(SupervisedOptions& options, int kept_trajectories, const Context& context);

  /// Rolls out the next `count` training episodes under the given mixture of the expert and
  /// `policy`, which may be null, and adds them to `samples` with the expert's labels.
  void Collect(int count, const Policy* policy, double expert_weight, Samples& samples);
  /// Trains network() on samples(), and returns the loss.
  double Train(const Stretch& stretch, const Blend& blend);
  /// Measures how far network() is from meeting the constraints, for the log and the result.
  const Figures& MeasureConstraints(const Blend& blend);

  const System& system() const { return system_; }
  /// The policy that is trained.
  Policy& network() { return network_; }
  Trainable& trainable() { return trainable_; }
  Samples& samples() { return samples_; }
  const Samples& samples() const { return samples_; }

 private:
  const System& system_;
  Policy& network_;
  Trainable& trainable_;
  std::unique_ptr<StabilityConstraint> stability_;
  Samples samples_;
  int most_rows_ = 0;
  Collector collector_;
  std::unique_ptr<JacobianMatching> jacobian_;
  TrustRegion trust_region_;
  Trainer trainer_;
  Figures findings_;
};

}  // namespace myna
