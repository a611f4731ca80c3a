// The forward and backward pass over one tile of rows.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/trainable.h"
#include "plugins/common/nn/buffer.h"
#include "plugins/common/nn/kernels.h"
#include "plugins/common/nn/packed_network.h"

namespace myna::nn {

inline constexpr int kTileRows = 64;
static_assert(kTileRows >= Minibatch::kLargestGroup);

/// The memory and kernels with which one thread takes tiles through a network.
class Passes {
 public:
  /// Any precision but kFloat32, and any Backward, needs the network prepared for it.
  Passes(const PackedNetwork& network, const Kernels& kernels,
         Precision precision = Precision::kFloat32);

  /// Returns the outputs for rows `rows[0]`, ... of `inputs`, or for its first rows if `rows` is
  /// null.
  Block Forward(const float* inputs, std::ptrdiff_t stride, const int* rows, int count);

  /// Memory for `count` rows of inputs, or of the loss's derivatives by the outputs.
  Block Inputs(int count) const { return Resized(values_.front(), count); }
  Block OutputGradients(int count) const { return Resized(deltas_.back(), count); }

  /// Follows Forward, once OutputGradients is filled. Adds to `gradient`, or overwrites it if
  /// `first`.
  void Backward(int count, float* gradient, bool first);

 private:
  static Block Resized(Block block, int rows) {
    block.rows = rows;
    return block;
  }

  const PackedNetwork& network_;
  const Kernels& kernels_;
  bool pairs_;
  bool forward_pairs_;
  Scratch scratch_;
  std::vector<Block> values_;          // The inputs, then each layer's outputs.
  std::vector<Block> deltas_;          // One for each layer.
  std::vector<float*> paired_values_;  // The row pairs of each layer's inputs.
  float* paired_deltas_;               // The row pairs of one layer's deltas.
};

}  // namespace myna::nn
