#pragma once

#include <bit>
#include <cmath>
#include <stdexcept>

#include "core/policy.h"

namespace myna {

/// Acts at random, to give scores their zero: uniformly within the limits, or as a standard normal
/// where there are none. Each draw is keyed by the observation, so it needs no state.
class RandomPolicy final : public Policy {
 public:
  using Policy::Policy;

  void Evaluate(MatrixView observations, MatrixSpan outputs) const override {
    const Space& space = spaces().action;
    for (Eigen::Index i = 0; i < outputs.rows(); ++i) {
      Random random(0, "chance");
      for (const double value : observations[i]) random = random.For(std::bit_cast<int64_t>(value));
      for (int j = 0; j < outputs.cols(); ++j) {
        const bool limited = !space.discrete && std::isfinite(space.high[j] - space.low[j]);
        outputs(i, j) = limited ? random.Uniform(space.low[j], space.high[j]) : random.Normal();
      }
    }
  }

  int Describe(Graph& /*graph*/) const override {
    throw std::logic_error("a random policy has no graph");
  }
};

}  // namespace myna
