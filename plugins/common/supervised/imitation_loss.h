#pragma once

#include "core/trainable.h"
#include "plugins/common/supervised/samples.h"

namespace myna {

/// The unsquared error ‖π(x) − π*(x)‖₂ of each sample; or, where the samples keep g(x),
/// ‖g(x)(π(x) − π*(x))‖₂, as in equation (2.2) of the stability paper; or, where they have weights,
/// the norm of the weighted error. The norm has no derivative at zero, so below kFloor its gradient
/// is taken as zero. For discrete actions it is the cross-entropy.
class ImitationLoss final : public Loss {
 public:
  static constexpr float kFloor = 1e-8F;

  explicit ImitationLoss(const Samples& samples) : ImitationLoss(samples, samples.labels()) {}
  /// Measures from other actions than the expert's, one for each row of the samples.
  ImitationLoss(const Samples& samples, Rows<const float> targets)
      : samples_(samples), targets_(targets) {}

  double Evaluate(Tile& tile) const override;
  /// Returns the mean loss of actions for all the rows.
  double Mean(Rows<const float> actions) const;

 private:
  const Samples& samples_;
  Rows<const float> targets_;
};

}  // namespace myna
