#pragma once

#include <algorithm>
#include <vector>

#include "core/graph.h"
#include "plugins/common/nn/network.h"

namespace myna::nn {

/// Appends a network's layers, without its normaliser, and returns the number of their result.
inline int DescribeLayers(const Network& network, int value, Graph& graph) {
  std::vector<float> flat = network.parameters();
  for (int l = 0; l < network.shape().layers(); ++l) {
    if (l > 0)
      value = graph.Add(Graph::Activate{.input = value, .activation = network.shape().activation});
    Graph::Affine layer{.input = value,
                        .weights = Table<float>(network.shape().Weights(l, flat)),
                        .bias = std::vector(network.shape().widths[l + 1], 0.0F)};
    std::ranges::copy(network.shape().Bias(l, flat), layer.bias.begin());
    value = graph.Add(std::move(layer));
  }
  return value;
}

}  // namespace myna::nn
