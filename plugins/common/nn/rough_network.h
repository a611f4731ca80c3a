#pragma once

#include <vector>

#include "plugins/common/nn/buffer.h"
#include "plugins/common/nn/network.h"

namespace myna::nn {

/// A ReLU network with no normaliser, for uses that can bear an error of about 1% of its outputs.
/// Where the processor multiplies bytes natively, every layer but the first rounds its weights and
/// inputs to 8 bits, which is about four times as fast. Elsewhere it is the network itself.
class RoughNetwork {
 public:
  /// `network` must outlive this, unchanged. With Precision::kFloat32 nothing is rounded.
  RoughNetwork(const Network& network, Precision precision);
  RoughNetwork(const RoughNetwork&) = delete;
  RoughNetwork& operator=(const RoughNetwork&) = delete;

  /// As Network::ForwardFloats.
  void Forward(Rows<const float> inputs, Rows<float> outputs) const;

 private:
  struct Layer {
    Buffer numbers;
    Block weights;  // Followed by a row of biases, and one of what 1 stands for in each column.
  };

  const Network& network_;
  std::vector<Layer> layers_;  // Empty if nothing is rounded.
};

}  // namespace myna::nn
