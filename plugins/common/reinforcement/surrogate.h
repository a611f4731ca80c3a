#pragma once

#include <span>
#include <vector>

#include "core/optimizer.h"
#include "core/trainable.h"

namespace myna {

/// The negative of PPO's clipped objective (Schulman et al., 2017), for each row of some
/// experience:
///   −min(ρ A, clip(ρ, 1 − ε, 1 + ε) A) − entropy_weight · entropy,
/// where ρ is the action's probability now over what it was when it was drawn.
class ClippedSurrogate final : public Loss {
 public:
  /// `log_deviations` is empty for discrete actions. It is read at each call, so its owner may
  /// train it.
  ClippedSurrogate(const Experience& experience, std::vector<float> advantages,
                   std::span<const float> log_deviations, double clip, double entropy_weight);

  double Evaluate(Tile& tile) const override;
  /// Adds the gradient by the log deviations, for rows that Evaluate has just seen.
  void AddDeviationGradient(std::span<const int> rows, std::span<float> gradient) const;

 private:
  /// Returns the log-probability of the row's action, up to a constant, and writes its gradient by
  /// the outputs.
  float LogProbability(int row, const Column<const float>& outputs, Column<float> gradient) const;

  const Experience& experience_;
  std::vector<float> advantages_;
  std::span<const float> log_deviations_;
  float clip_;
  float entropy_weight_;
  std::vector<float> drawn_;  // Each action's log-probability when it was drawn.
  mutable Table<float> deviation_gradients_;
};

}  // namespace myna
