#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/demonstrations.h"
#include "core/learner.h"
#include "core/schema.h"
#include "plugins/common/supervised/collector.h"
#include "plugins/common/supervised/jacobian_matching.h"
#include "plugins/common/supervised/stability_constraint.h"
#include "plugins/common/supervised/trainer.h"
#include "plugins/common/supervised/trust_region.h"

namespace myna {

enum class LossKind : uint8_t { kNorm, kWeightedNorm, kScaledNorm };

struct SupervisedOptions : CollectorOptions {
  std::optional<LossKind> loss;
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
  bool learns_spread() const override { return false; }
  Cost cost() const override;
  Figures findings() const override { return findings_; }
  std::vector<std::string> warnings() const override;
  void Save(Archive out) const override;
  void Load(const Archive& in) override;

 protected:
  /// The samples will hold at most `kept_trajectories` episodes. They come from `shown`, which
  /// needs no system, or if that is null from the expert.
  SupervisedLearner(SupervisedOptions& options, int kept_trajectories, Demonstrations* shown,
                    const Context& context);

  /// Rolls out the next `count` training episodes under the given mixture of the expert and
  /// `policy`, which may be null, and adds them to `samples` with the expert's labels.
  void Collect(int count, const Policy* policy, double expert_weight, Samples& samples);
  /// Null if the samples come from demonstrations.
  Collector* collector() { return collector_ ? &*collector_ : nullptr; }
  /// Adds demonstrations instead. They are not saved, so do it again after Load.
  void Show(int first, int count, Samples& samples);
  /// Trains network() on samples(), and returns the loss.
  double Train(const Stretch& stretch, const Blend& blend);
  /// Measures how far network() is from meeting the constraints, for the log and the result.
  const Figures& MeasureConstraints(const Blend& blend);

  /// The policy that is trained.
  Policy& network() { return network_; }
  Trainable& trainable() { return trainable_; }
  /// Whether the fit depends on the policy that it will be blended with.
  bool constrained() const { return constrained_; }
  Samples& samples() { return samples_; }
  const Samples& samples() const { return samples_; }

 private:
  Demonstrations* shown_;
  Policy& network_;
  Trainable& trainable_;
  std::unique_ptr<StabilityConstraint> stability_;
  Samples samples_;
  int most_rows_ = 0;
  bool scaled_;
  bool constrained_;
  std::optional<Collector> collector_;
  Cost cost_;  // Apart from the collector's.
  std::unique_ptr<JacobianMatching> jacobian_;
  TrustRegion trust_region_;
  Trainer trainer_;
  Figures findings_;
};

}  // namespace myna
