#include "plugins/common/nn/passes.h"

#include <algorithm>

namespace myna::nn {
namespace {

int Widest(const PackedNetwork& network) {
  int widest = network.layers.front().weights.rows;
  for (const auto& layer : network.layers) widest = std::max(widest, layer.weights.columns);
  return widest;
}

std::size_t ScratchFloats(const PackedNetwork& network) {
  std::ptrdiff_t row = Stride(network.layers.front().weights.rows) + (2 * Stride(Widest(network)));
  for (const auto& layer : network.layers) row += 2 * layer.weights.stride;
  return kTileRows * row;
}

int Half(int count) { return (count + 1) / 2; }

}  // namespace

Passes::Passes(const PackedNetwork& network, const Kernels& kernels, bool pairs)
    : network_(network), kernels_(kernels), pairs_(pairs), scratch_(ScratchFloats(network)) {
  values_.reserve(network.layers.size() + 1);
  deltas_.reserve(network.layers.size());
  values_.push_back(scratch_.Take(kTileRows, network.layers.front().weights.rows));
  for (const auto& layer : network.layers) {
    values_.push_back(scratch_.Take(kTileRows, layer.weights.columns));
    deltas_.push_back(scratch_.Take(kTileRows, layer.weights.columns));
  }
  paired_values_ = scratch_.Take(kTileRows, Widest(network)).data;
  paired_deltas_ = scratch_.Take(kTileRows, Widest(network)).data;
}

Block Passes::Forward(const float* inputs, std::ptrdiff_t stride, const int* rows, int count) {
  Block x = Inputs(count);
  kernels_.rescale(inputs, stride, rows, network_.input, x);
  for (std::size_t l = 0; l < network_.layers.size(); ++l) {
    const auto& layer = network_.layers[l];
    const Block y = Resized(values_[l + 1], count);
    kernels_.multiply({.a = x.data,
                       .a_row = x.stride,
                       .a_step = 1,
                       .b = layer.weights,
                       .start = layer.bias(),
                       .start_stride = 0,
                       .c = y});
    if (l + 1 < network_.layers.size()) kernels_.activate(network_.activation, y);
    x = y;
  }
  kernels_.rescale(x.data, x.stride, nullptr, network_.output, x);
  return x;
}

void Passes::Backward(int count, float* gradient, bool first) {
  const auto multiply = pairs_ ? kernels_.multiply_pairs : kernels_.multiply;
  for (std::size_t l = network_.layers.size(); l-- > 0;) {
    const auto& layer = network_.layers[l];
    const Block delta = Resized(deltas_[l], count);
    Block sums = layer.weights;
    sums.data = gradient + layer.offset;
    float* bias_sums = sums[sums.rows];
    if (first) std::fill_n(bias_sums, sums.stride, 0.0F);
    if (l + 1 == network_.layers.size()) {
      kernels_.rescale(delta.data, delta.stride, nullptr, network_.output_gradient, delta);
      kernels_.sum_columns(delta, bias_sums);
    } else {
      kernels_.differentiate(
          network_.activation,
          {.outputs = values_[l + 1], .deltas = delta, .bias_gradient = bias_sums});
    }

    // The weights' gradient is xᵀ delta.
    Block x = Resized(values_[l], count);
    Block right = delta;
    if (pairs_) {
      kernels_.pair_rows(x, paired_values_);
      kernels_.pair_rows(delta, paired_deltas_);
      x.data = paired_values_;
      right.data = paired_deltas_;
      right.rows = Half(count);
    }
    multiply({.a = x.data,
              .a_row = 1,
              .a_step = x.stride,
              .b = right,
              .start = first ? nullptr : sums.data,
              .start_stride = sums.stride,
              .c = sums});
    if (l == 0) break;

    // The layer below gets delta Wᵀ.
    if (pairs_) kernels_.pair_columns(delta, paired_deltas_);
    multiply({.a = pairs_ ? paired_deltas_ : delta.data,
              .a_row = delta.stride,
              .a_step = 1,
              .b = layer.transposed,
              .start = nullptr,
              .start_stride = 0,
              .c = Resized(deltas_[l - 1], count)});
  }
}

}  // namespace myna::nn
