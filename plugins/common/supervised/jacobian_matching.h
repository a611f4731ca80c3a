#pragma once

#include "plugins/common/supervised/objective.h"

namespace myna {

/// TaSIL (Pfrommer et al., 2022), by differences. With e = π − π*, and y = x + δ v a neighbour of
/// x, the term  weight · ‖e(y) − e(x)‖ / δ  approaches  weight · ‖(J_π − J*) v‖  as δ shrinks.
class JacobianMatching final : public Term {
 public:
  /// The samples have neighbours, at the distance δ.
  JacobianMatching(const Samples& samples, double weight, double distance)
      : samples_(samples), scale_(static_cast<float>(weight / distance)) {}

  double Add(Tile& tile) const override;

 private:
  const Samples& samples_;
  float scale_;
};

}  // namespace myna
