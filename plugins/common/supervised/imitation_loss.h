#pragma once

#include "core/policy.h"
#include "core/trainable.h"
#include "plugins/common/supervised/samples.h"

namespace myna {

/// The unsquared error ‖π(x) − π*(x)‖₂ of each sample; or, where the samples keep g(x),
/// ‖g(x)(π(x) − π*(x))‖₂, as in equation (2.2) of the stability paper. The norm has no derivative
/// at zero, so below 1e-8 its gradient is taken as zero.
class ImitationLoss final : public Loss {
 public:
  explicit ImitationLoss(const Samples& samples) : samples_(samples) {}

  double Evaluate(Tile& tile) const override;
  /// Returns the mean loss of a policy over all the samples.
  double Mean(const Policy& policy) const;

 private:
  const Samples& samples_;
};

}  // namespace myna
