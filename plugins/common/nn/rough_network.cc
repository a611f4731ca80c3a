#include "plugins/common/nn/rough_network.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "plugins/common/nn/bands.h"
#include "plugins/common/nn/passes.h"

namespace myna::nn {
namespace {

// Past this, a sum of products of bytes could overflow 32 bits.
constexpr int kWidest = 1 << 16;

// Stores row quads, each column on a scale of its own.
void Round(const Rows<float>& from, const Block& to) {
  Column<float> steps(to[to.rows + 1], to.columns);
  steps.setConstant(1e-30F);
  for (Eigen::Index i = 0; i < from.rows(); ++i) steps = steps.cwiseMax(from[i].cwiseAbs() / 127);
  const Eigen::ArrayXf inverse = steps.cwiseInverse();
  ForEachBand(from.rows(), to.columns, [&](Eigen::Index first, Eigen::Index count) {
    Eigen::ArrayXi rounded(to.columns);
    for (Eigen::Index i = first; i < first + count; ++i) {
      rounded = (from[i].array() * inverse + 128.5F).cast<int>() - 128;
      int8_t* quads = reinterpret_cast<int8_t*>(to[i / 4]) + (i % 4);
      for (std::ptrdiff_t j = 0; j < to.columns; ++j)
        quads[4 * j] = static_cast<int8_t>(rounded[j]);
    }
  });
}

}  // namespace

RoughNetwork::RoughNetwork(const Network& network, Precision precision) : network_(network) {
  const Shape& shape = network.shape();
  if (precision == Precision::kFloat32 || BestKernels().quantize == nullptr || shape.layers() < 2 ||
      std::ranges::max(shape.widths) > kWidest)
    return;
  std::vector<float> parameters = network.parameters();
  layers_.resize(shape.layers());
  for (int l = 0; l < shape.layers(); ++l) {
    const Rows<float> from = shape.Weights(l, parameters);
    const int rows = l == 0 ? shape.widths[l] : (shape.widths[l] + 3) / 4;
    const int columns = shape.widths[l + 1];
    layers_[l].numbers.resize((rows + 2) * Stride(columns));
    const Block to = layers_[l].weights = {.data = layers_[l].numbers.data(),
                                           .rows = rows,
                                           .columns = columns,
                                           .stride = Stride(columns)};
    std::ranges::copy(shape.Bias(l, parameters), to[rows]);
    if (l == 0) {
      Rows<float>(to.data, rows, columns, to.stride) = from;
    } else {
      Round(from, to);
    }
  }
}

void RoughNetwork::Forward(Rows<const float> inputs, Rows<float> outputs) const {
  if (layers_.empty()) {
    network_.ForwardFloats(inputs, outputs);
    return;
  }
  const Kernels& kernels = BestKernels();
  const int widest = std::ranges::max(network_.shape().widths);
  Scratch scratch((2 * kTileRows * Stride(widest)) + Stride(kTileRows));
  Block x = scratch.Take(kTileRows, widest);
  Block y = scratch.Take(kTileRows, widest);
  float* steps = scratch.Take(1, kTileRows).data;
  for (Eigen::Index first = 0; first < inputs.rows(); first += kTileRows) {
    x.rows = y.rows = static_cast<int>(std::min<Eigen::Index>(kTileRows, inputs.rows() - first));
    for (const Layer& layer : layers_) {
      const Block& w = layer.weights;
      y.columns = w.columns;
      Product product{.a = x.data,
                      .a_row = x.stride,
                      .a_step = 1,
                      .b = w,
                      .start = nullptr,
                      .start_stride = 0,
                      .c = y};
      if (&layer == &layers_.front()) {
        product.a = inputs[first].data();
        product.a_row = inputs.outerStride();
        product.start = w[w.rows];
        kernels.forward(product, Activation::kRelu, {});
      } else {
        kernels.quantize(x, steps);
        kernels.multiply_quads(
            product, steps, {.mean = w[w.rows], .scale = w[w.rows + 1]},
            &layer == &layers_.back() ? std::numeric_limits<float>::lowest() : 0);
      }
      std::swap(x, y);
    }
    outputs.middleRows(first, x.rows) = Rows<float>(x.data, x.rows, x.columns, x.stride);
  }
}

}  // namespace myna::nn
