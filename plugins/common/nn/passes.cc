#include "plugins/common/nn/passes.h"

#include <algorithm>
#include <utility>

namespace myna::nn {
namespace {

int Widest(const PackedNetwork& network) {
  int widest = network.layers().front().weights.rows;
  for (const auto& layer : network.layers()) widest = std::max(widest, layer.weights.columns);
  return widest;
}

std::size_t ScratchFloats(const PackedNetwork& network) {
  std::ptrdiff_t row = Stride(Widest(network));
  for (const auto& layer : network.layers())
    row += 2 * (Stride(layer.weights.rows) + layer.weights.stride);
  return kTileRows * row;
}

int Half(int count) { return (count + 1) / 2; }

}  // namespace

Passes::Passes(const PackedNetwork& network, const Kernels& kernels, Precision precision)
    : network_(network),
      kernels_(kernels),
      pairs_(precision != Precision::kFloat32),
      forward_pairs_(precision == Precision::kBfloat16),
      scratch_(ScratchFloats(network)) {
  values_.reserve(network.layers().size() + 1);
  deltas_.reserve(network.layers().size());
  paired_values_.reserve(pairs_ ? network.layers().size() : 0);
  values_.push_back(scratch_.Take(kTileRows, network.layers().front().weights.rows));
  for (const auto& layer : network.layers()) {
    if (pairs_) paired_values_.push_back(scratch_.Take(Half(kTileRows), layer.weights.rows).data);
    values_.push_back(scratch_.Take(kTileRows, layer.weights.columns));
    deltas_.push_back(scratch_.Take(kTileRows, layer.weights.columns));
  }
  paired_deltas_ = scratch_.Take(Half(kTileRows), Widest(network)).data;
}

Block Passes::Forward(const float* inputs, std::ptrdiff_t stride, const int* rows, int count) {
  Block x = Inputs(count);
  kernels_.gather(inputs, stride, rows, network_.input(), x,
                  pairs_ ? paired_values_.front() : nullptr);
  for (std::size_t l = 0; l < network_.layers().size(); ++l) {
    const auto& layer = network_.layers()[l];
    const bool hidden = l + 1 < network_.layers().size();
    // A layer's column pairs wait where its deltas will go.
    const bool paired = forward_pairs_ && hidden && l > 0;
    const Product product{.a = paired ? deltas_[l - 1].data : x.data,
                          .a_row = x.stride,
                          .a_step = 1,
                          .b = paired   ? layer.paired
                               : hidden ? layer.weights
                                        : network_.last_weights(),
                          .start = layer.bias(),
                          .start_stride = 0,
                          .c = Resized(values_[l + 1], count)};
    if (hidden) {
      const bool next_paired = forward_pairs_ && l + 2 < network_.layers().size();
      (paired ? kernels_.forward_pairs : kernels_.forward)(
          product, network_.activation(),
          {.rows = pairs_ ? paired_values_[l + 1] : nullptr,
           .columns = next_paired ? deltas_[l].data : nullptr});
    } else {
      kernels_.forward_last(product, network_.output());
    }
    x = product.c;
  }
  return x;
}

void Passes::Backward(int count, float* gradient, bool first) {
  const auto bias_sums = [&](std::size_t l) {
    const Block sums = network_.BiasGradient(l, gradient);
    if (first) std::fill_n(sums.data, sums.stride, 0.0F);
    return sums.data;
  };

  const std::size_t last = network_.layers().size() - 1;
  Block delta = OutputGradients(count);
  kernels_.backward_last(delta, network_.output().scale, bias_sums(last),
                         pairs_ ? paired_deltas_ : nullptr);

  for (std::size_t l = last;; --l) {
    // The weights' gradient is xᵀ delta. The last layer has few outputs, so it takes deltaᵀ x.
    const Block sums = network_.WeightGradient(l, gradient);
    Block left = Resized(values_[l], count);
    Block right = delta;
    if (pairs_) {
      left.data = paired_values_[l];
      right.data = paired_deltas_;
      left.rows = right.rows = Half(count);
    }
    if (l == last) std::swap(left, right);
    (pairs_ ? kernels_.multiply_pairs : kernels_.multiply)({.a = left.data,
                                                            .a_row = 1,
                                                            .a_step = left.stride,
                                                            .b = right,
                                                            .start = first ? nullptr : sums.data,
                                                            .start_stride = sums.stride,
                                                            .c = sums});
    if (l == 0 || network_.frozen()) break;

    // The layer below gets delta Wᵀ.
    const Block below = Resized(deltas_[l - 1], count);
    (pairs_ ? kernels_.backward_pairs : kernels_.backward)({.a = delta.data,
                                                            .a_row = delta.stride,
                                                            .a_step = 1,
                                                            .b = network_.layers()[l].transposed,
                                                            .start = nullptr,
                                                            .start_stride = 0,
                                                            .c = below},
                                                           {.activation = network_.activation(),
                                                            .outputs = values_[l].data,
                                                            .bias_gradient = bias_sums(l - 1),
                                                            .row_pairs = paired_deltas_});
    delta = below;
  }
}

}  // namespace myna::nn
