#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/optimizer.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/nn/column_scales.h"
#include "plugins/common/nn/network.h"

namespace myna {

/// A network that estimates the discounted return from an observation. It starts near zero, which
/// is optimistic where rewards are negative, and that drives exploration.
class Critic {
 public:
  Critic(const std::vector<int>& hidden, const Context& context);

  void Calibrate(const nn::Measured& observations);
  /// Returns the estimates at each row's observation, and at its next observation.
  std::pair<std::vector<double>, std::vector<double>> Values(const Experience& experience) const;
  /// Takes a step on half the squared error, and returns its mean.
  double Step(const Minibatch& batch, std::span<const float> targets, double rate,
              double gradient_limit);

  void Save(Archive out) const;
  void Load(const Archive& in);

 private:
  nn::Network network_;
  nn::Adam adam_;
};

}  // namespace myna
