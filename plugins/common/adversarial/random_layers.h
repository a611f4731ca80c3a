#pragma once

#include <cmath>
#include <vector>

#include "core/random.h"
#include "plugins/common/nn/network.h"

namespace myna {

/// Draws every weight from N(0, 1 / fan-in), and the first layer's biases from N(0, 0.5²), so that
/// its ReLUs do not all bend at the origin.
inline void DrawReluLayers(nn::Network& network, Random random) {
  std::vector<float> parameters(network.parameters().size());
  for (int l = 0; l < network.shape().layers(); ++l) {
    Rows<float> weights = network.shape().Weights(l, parameters);
    for (float& w : std::span(weights.data(), weights.size()))
      w = static_cast<float>(random.Normal() / std::sqrt(weights.rows()));
  }
  for (float& bias : network.shape().Bias(0, parameters))
    bias = static_cast<float>(0.5 * random.Normal());
  network.SetParameters(parameters);
}

}  // namespace myna
