#include "plugins/common/nn/packed_network.h"

#include <algorithm>
#include <utility>

#include "plugins/common/nn/bands.h"

namespace myna::nn {
namespace {

Block Padded(float* data, int rows, int columns) {
  return {.data = data, .rows = rows, .columns = columns, .stride = Stride(columns)};
}

Block Band(Block block, int first, int rows) {
  block.data = block[first];
  block.rows = rows;
  return block;
}

// A band of rows at a time, so that a large matrix does not thrash the cache.
void Transpose(const Block from, const Block to) {
  int first = 0;
  for (; first + kLanes <= from.rows; first += kLanes) {
    for (int j = 0; j < from.columns; ++j) {
#pragma GCC unroll 16
      for (int i = first; i < first + kLanes; ++i) to[j][i] = from[i][j];
    }
  }
  for (int i = first; i < from.rows; ++i) {
    for (int j = 0; j < from.columns; ++j) to[j][i] = from[i][j];
  }
}

}  // namespace

PackedNetwork::PackedNetwork(Shape shape) : shape_(std::move(shape)) {
  const std::vector<int>& widths = shape_.widths;
  std::ptrdiff_t size = 0;
  for (int l = 0; l < shape_.layers(); ++l) size += (widths[l] + 1) * Stride(widths[l + 1]);
  last_weights_ = {.data = nullptr,
                   .rows = (widths[shape_.layers() - 1] + 3) / 4,
                   .columns = 4 * widths.back(),
                   .stride = 4 * Stride(widths.back())};
  weights_.resize(size + (last_weights_.rows * last_weights_.stride));

  float* next = weights_.data();
  for (int l = 0; l < shape_.layers(); ++l) {
    const Block weights = Padded(next, widths[l], widths[l + 1]);
    layers_.push_back(
        {.weights = weights, .transposed = {}, .paired = {}, .gradient_offset = gradient_size_});
    next = weights[weights.rows + 1];
    gradient_size_ +=
        weights.stride + (l + 1 < shape_.layers() ? weights.rows * weights.stride
                                                  : weights.columns * Stride(weights.rows));
  }
  last_weights_.data = next;
}

void PackedNetwork::SetParameters(std::span<const float> parameters) {
  const float* next = parameters.data();
  for (const Layer& layer : layers_) {
    const Block& to = layer.weights;
    const int rows = to.rows + (shape_.bias ? 1 : 0);
    ForEachBand(rows, to.columns, [&](int first, int count) {
      const int run = to.columns == to.stride ? count : 1;  // Unpadded rows go in one copy.
      for (std::ptrdiff_t i = first; i < first + count; i += run)
        std::copy_n(next + (i * to.columns), std::ptrdiff_t{run} * to.columns, to[i]);
    });
    next += std::ptrdiff_t{rows} * to.columns;
  }
  const Block last = layers_.back().weights;
  for (int k = 0; k < last.rows; ++k) {
    float* to = last_weights_[k / 4] + (k % 4);
    for (std::ptrdiff_t j = 0; j < last.columns; ++j) to[4 * j] = last[k][j];
  }
}

void PackedNetwork::SetNormalizer(const Normalizer& normalizer) {
  const int widest = std::max(shape_.widths.front(), shape_.widths.back());
  scalings_.assign(4 * Stride(widest), 0.0F);
  const Block rows = Padded(scalings_.data(), 4, widest);
  std::ranges::copy(normalizer.input_mean, rows[0]);
  std::ranges::transform(normalizer.input_scale, rows[1], [](float scale) { return 1 / scale; });
  std::ranges::copy(normalizer.output_mean, rows[2]);
  std::ranges::copy(normalizer.output_scale, rows[3]);
  input_ = {.mean = rows[0], .scale = rows[1]};
  output_ = {.mean = rows[2], .scale = rows[3]};
}

void PackedNetwork::SetOutputMean(std::span<const float> mean) {
  std::ranges::copy(mean, scalings_.begin() + (output_.mean - scalings_.data()));
}

void PackedNetwork::PrepareTraining(const Kernels& kernels, Precision precision) {
  if (precision == Precision::kBfloat16) paired_.resize(weights_.size());
  for (std::size_t l = 1; precision == Precision::kBfloat16 && l + 1 < layers_.size(); ++l) {
    const Block& from = layers_[l].weights;
    layers_[l].paired =
        Padded(&paired_[from.data - weights_.data()], (from.rows + 1) / 2, from.columns);
    ForEachBand(from.rows, from.columns, [&](int first, int count) {
      // The kernel goes down the columns, so it is given only as many rows as the cache holds.
      for (int i = first; i < first + count; i += kLanes)
        kernels.pair_rows(Band(from, i, std::min(kLanes, first + count - i)),
                          layers_[l].paired[i / 2]);
    });
  }
  const bool pairs = precision != Precision::kFloat32;
  if (shape_.frozen) return;
  const auto above_first = std::span(layers_).subspan(1);
  std::size_t size = 0;
  for (const Layer& layer : above_first) size += layer.weights.columns * Stride(layer.weights.rows);
  transposed_.resize(size);
  float* next = transposed_.data();
  for (Layer& layer : above_first) {
    const Block& weights = layer.weights;
    layer.transposed =
        Padded(next, pairs ? (weights.columns + 1) / 2 : weights.columns, weights.rows);
    ForEachBand(weights.rows, weights.columns, [&](int first, int count) {
      Scratch scratch(kLanes * weights.stride);
      float* paired = scratch.Take(kLanes, weights.columns).data;
      for (int i = first; i < first + count; i += kLanes) {
        Block from = Band(weights, i, std::min(kLanes, first + count - i));
        if (pairs) {
          kernels.pair_columns(from, paired);
          from.data = paired;
          from.columns = layer.transposed.rows;
        }
        Block to = layer.transposed;
        to.data += i;
        Transpose(from, to);
      }
    });
    next = layer.transposed[layer.weights.columns];
  }
}

Block PackedNetwork::WeightGradient(std::size_t layer, float* gradient) const {
  const Block& weights = layers_[layer].weights;
  float* data = gradient + layers_[layer].gradient_offset + weights.stride;
  return layer + 1 < layers_.size() ? Padded(data, weights.rows, weights.columns)
                                    : Padded(data, weights.columns, weights.rows);
}

Block PackedNetwork::BiasGradient(std::size_t layer, float* gradient) const {
  return Padded(gradient + layers_[layer].gradient_offset, 1, layers_[layer].weights.columns);
}

void PackedNetwork::SumGradients(const Kernels& kernels, float* padded, int count,
                                 std::span<float> sum) const {
  float* next = sum.data();
  for (std::size_t l = frozen() ? layers_.size() - 1 : 0; l < layers_.size(); ++l) {
    Block parts = WeightGradient(l, padded);
    if (l + 1 < layers_.size()) {
      ForEachBand(parts.rows, std::ptrdiff_t{count} * parts.columns, [&](int first, int rows) {
        kernels.sum_blocks(Band(parts, first, rows), count, gradient_size_,
                           next + (std::ptrdiff_t{first} * parts.columns));
      });
    } else {
      Scratch scratch(parts.rows * parts.stride);
      Block total = scratch.Take(parts.rows, parts.columns);
      total.stride = total.columns;
      kernels.sum_blocks(parts, count, gradient_size_, total.data);
      Transpose(total,
                {.data = next, .rows = total.columns, .columns = total.rows, .stride = total.rows});
    }
    next += std::ptrdiff_t{parts.rows} * parts.columns;
    if (!shape_.bias) continue;
    parts = BiasGradient(l, padded);
    kernels.sum_blocks(parts, count, gradient_size_, next);
    next += parts.columns;
  }
}

}  // namespace myna::nn
