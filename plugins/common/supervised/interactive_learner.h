#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plugins/common/supervised/supervised_learner.h"

namespace myna {

struct InteractiveOptions : SupervisedOptions {
  std::optional<int> rounds;
  double alpha = 0.5;
  std::optional<int> final_steps;
  std::optional<int> screening;
  int default_final_factor;

  InteractiveOptions(int default_steps, int default_final_factor)
      : SupervisedOptions(default_steps), default_final_factor(default_final_factor) {}
  void Declare(Schema& schema);
};

/// A learner that alternates between collecting and fitting, while the expert hands over control:
/// in round k, counted from 0, the expert's share of the action is (1 − α)^k.
class InteractiveLearner : public SupervisedLearner {
 public:
  double progress() const override { return work_[round_] / work_.back(); }
  void Save(Archive out) const override;
  void Load(const Archive& in) override;

 protected:
  /// With `aggregate` a round trains on all data so far, and otherwise on its own.
  InteractiveLearner(InteractiveOptions& options, bool aggregate, const Context& context);

  int rounds() const { return rounds_; }
  int round() const { return round_; }
  bool aggregate() const { return aggregate_; }
  double alpha() const { return options_.alpha; }
  double ExpertWeight(int round) const;

  /// Collects this round's share of the trajectories, driven by the expert mixed with `policy`.
  void CollectRound(const Policy& policy);
  /// Fits network() to the data, from its present parameters, and moves on to the next round.
  /// The constraints use `networks`, as a Blend has them, or by default the actions of network().
  /// Returns the round's line of the log.
  Figures FitRound(const Table<>* networks = nullptr);

 private:
  int ScreenedFor(int trajectories) const;
  int TrajectoriesBefore(int round) const;
  int64_t Steps(int round, int64_t samples) const;

  InteractiveOptions options_;
  int rounds_;
  bool aggregate_;
  Random screened_;
  int round_ = 0;
  std::vector<double> work_;  // The optimizer steps expected before each round, and in all.
};

}  // namespace myna
