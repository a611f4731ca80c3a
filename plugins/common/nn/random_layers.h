#pragma once

#include <cmath>
#include <vector>

#include "core/random.h"
#include "plugins/common/nn/network.h"

namespace myna::nn {

/// Draws every weight from N(0, 1 / fan-in), and the first layer's biases from N(0, 0.5²), so that
/// its units do not all bend at the origin. That layer is then multiplied by `gain`.
inline void DrawLayers(Network& network, Random random, double gain = 1) {
  std::vector<float> parameters(network.parameters().size());
  for (int l = 0; l < network.shape().layers(); ++l) {
    Rows<float> weights = network.shape().Weights(l, parameters);
    for (float& w : std::span(weights.data(), weights.size()))
      w = static_cast<float>(random.Normal() / std::sqrt(weights.rows()));
  }
  for (float& bias : network.shape().Bias(0, parameters))
    bias = static_cast<float>(0.5 * random.Normal());
  for (float& value : std::span(parameters).first(network.shape().Start(1)))
    value *= static_cast<float>(gain);
  network.SetParameters(parameters);
}

}  // namespace myna::nn
