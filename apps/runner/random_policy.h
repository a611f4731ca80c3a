#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/limited.h"
#include "core/policy.h"

namespace myna {

/// Draws actions at random, to give scores their zero: uniformly within the limits; or, where there
/// are none, normally, with the mean and deviation of `usual` actions, or else 0 and 1.
class RandomPolicy final : public Policy {
 public:
  RandomPolicy(Spaces spaces, MatrixView usual)
      : Policy(std::move(spaces)), moments_(2, this->spaces().action.size()) {
    moments_[1].setOnes();
    if (usual.rows() == 0) return;
    moments_[0] = usual.colwise().mean();
    moments_[1] =
        (usual.rowwise() - moments_[0].transpose()).colwise().norm() / std::sqrt(usual.rows());
    std::ranges::replace(moments_[1], 0.0, 1.0);
  }

  void Evaluate(MatrixView /*observations*/, MatrixSpan outputs) const override {
    outputs.setZero();
  }

  void Draw(VectorView outputs, Random random, VectorSpan action) const override {
    const Space& space = spaces().action;
    if (space.discrete) {
      Policy::Draw(outputs, random, action);
      return;
    }
    for (int j = 0; j < space.size(); ++j) {
      action[j] = IsLimited(space, j) ? random.Uniform(space.low[j], space.high[j])
                                      : moments_[0][j] + (moments_[1][j] * random.Normal());
    }
  }

  int Describe(Graph& /*graph*/) const override {
    throw std::logic_error("a random policy has no graph");
  }

 private:
  Table<> moments_;  // Means, and deviations.
};

}  // namespace myna
