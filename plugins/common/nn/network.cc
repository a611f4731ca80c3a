#include "plugins/common/nn/network.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.h"
#include "plugins/common/nn/flush_denormals.h"
#include "plugins/common/nn/passes.h"

namespace myna::nn {
namespace {

// A minibatch is cut into chunks that threads sum separately. The cut depends only on the sizes, so
// the bits do not depend on the threads. A chunk must be worth the microseconds of handing it over.
constexpr int kMostChunks = 16;
constexpr double kMultipliesPerChunk = 6e5;

void Transpose(const Block& from, const Block& to) {
  for (int first = 0; first < from.rows; first += kLanes) {
    const int last = std::min(from.rows, first + kLanes);
    for (int j = 0; j < from.columns; ++j) {
      for (int i = first; i < last; ++i) to[j][i] = from[i][j];
    }
  }
}

Rows<float> AsRows(const Block& block) {
  return {block.data, block.rows, block.columns, block.stride};
}

}  // namespace

double Shape::Parameters() const {
  double count = 0;
  for (std::size_t l = 1; l < widths.size(); ++l)
    count += (widths[l - 1] + (bias ? 1.0 : 0.0)) * widths[l];
  return count;
}

double Shape::TrainingBytes() const {
  // The chunks' gradients; then the parameters flat, packed and transposed, the optimizer's four
  // vectors, and a checkpoint of three.
  constexpr double kCopies = kMostChunks + 10;
  double floats = 0;
  for (std::size_t l = 1; l < widths.size(); ++l) {
    const auto stride = static_cast<double>(Stride(widths[l]));
    floats += (kCopies * (widths[l - 1] + 1.0) + 4.0 * kTileRows * Threads()) * stride;
  }
  return sizeof(float) * floats;
}

struct Network::Data {
  Shape shape;
  std::vector<float> parameters;
  std::vector<std::size_t> starts;  // Of each layer in `parameters`.
  Normalizer normalizer;

  PackedNetwork packed;
  Buffer weights;
  Buffer transposed;
  Buffer scalings;
  Buffer chunk_gradients;

  void PackTransposed(const Kernels& kernels, bool pairs) {
    std::size_t size = 0;
    for (const auto& layer : packed.layers)
      size += layer.weights.columns * Stride(layer.weights.rows);
    transposed.resize(size);
    float* next = transposed.data();
    for (auto& layer : std::span(packed.layers).subspan(1)) {
      Block from = layer.weights;
      Scratch scratch(pairs ? from.rows * from.stride : 0);
      if (pairs) {
        from = scratch.Take(from.rows, from.columns);
        kernels.pair_columns(layer.weights, from.data);
        from.columns = (from.columns + 1) / 2;
      }
      layer.transposed = {
          .data = next, .rows = from.columns, .columns = from.rows, .stride = Stride(from.rows)};
      Transpose(from, layer.transposed);
      next += layer.weights.columns * layer.transposed.stride;
    }
  }
};

Network::Network(Shape shape) : data_(std::make_unique<Data>()) {
  Data& data = *data_;
  data.shape = std::move(shape);
  const std::vector<int>& widths = data.shape.widths;
  data.packed.activation = data.shape.activation;
  std::size_t flat = 0;
  std::ptrdiff_t padded = 0;
  for (int l = 0; l < layers(); ++l) {
    const Block weights{.data = nullptr,
                        .rows = widths[l],
                        .columns = widths[l + 1],
                        .stride = Stride(widths[l + 1])};
    data.starts.push_back(flat);
    data.packed.layers.push_back({.weights = weights, .transposed = {}, .offset = padded});
    flat += (std::size_t{data.shape.bias} + weights.rows) * weights.columns;
    padded += (weights.rows + 1) * weights.stride;
  }
  data.parameters.resize(flat);
  data.weights.resize(padded);
  for (auto& layer : data.packed.layers) layer.weights.data = data.weights.data() + layer.offset;
  SetNormalizer({.input_mean = std::vector(widths.front(), 0.0F),
                 .input_scale = std::vector(widths.front(), 1.0F),
                 .output_mean = std::vector(widths.back(), 0.0F),
                 .output_scale = std::vector(widths.back(), 1.0F)});
}

Network::Network(Network&&) noexcept = default;
Network& Network::operator=(Network&&) noexcept = default;
Network::~Network() = default;

const Shape& Network::shape() const { return data_->shape; }

const std::vector<float>& Network::parameters() const { return data_->parameters; }

void Network::SetParameters(std::span<const float> parameters) {
  std::ranges::copy(parameters, data_->parameters.begin());
  const float* next = parameters.data();
  for (const auto& layer : data_->packed.layers) {
    const Block& to = layer.weights;
    for (int i = 0; i < to.rows + (shape().bias ? 1 : 0); ++i, next += to.columns) {
      std::copy_n(next, to.columns, to[i]);
    }
  }
}

Rows<float> Network::Weights(int layer, std::span<float> parameters) const {
  return {&parameters[data_->starts[layer]], shape().widths[layer], shape().widths[layer + 1]};
}

std::span<float> Network::Bias(int layer, std::span<float> parameters) const {
  return parameters.subspan(data_->starts[layer] + Weights(layer, parameters).size(),
                            shape().bias ? shape().widths[layer + 1] : 0);
}

const Normalizer& Network::normalizer() const { return data_->normalizer; }

void Network::SetNormalizer(Normalizer normalizer) {
  const std::ptrdiff_t stride = Stride(std::max(shape().widths.front(), shape().widths.back()));
  data_->scalings.assign(5 * stride, 0.0F);
  const Block rows{.data = data_->scalings.data(), .rows = 5, .columns = 0, .stride = stride};
  const float* zero = rows[0];
  std::ranges::copy(normalizer.input_mean, rows[1]);
  std::ranges::transform(normalizer.input_scale, rows[2], [](float scale) { return 1 / scale; });
  std::ranges::copy(normalizer.output_mean, rows[3]);
  std::ranges::copy(normalizer.output_scale, rows[4]);
  data_->packed.input = {.shift = rows[1], .scale = rows[2], .offset = zero};
  data_->packed.output = {.shift = zero, .scale = rows[4], .offset = rows[3]};
  data_->packed.output_gradient = {.shift = zero, .scale = rows[4], .offset = zero};
  data_->normalizer = std::move(normalizer);
}

void Network::Forward(MatrixView inputs, MatrixSpan outputs) const {
  const FlushDenormals flush;
  Passes passes(data_->packed, BestKernels(), /*pairs=*/false);
  for (Eigen::Index first = 0; first < inputs.rows(); first += kTileRows) {
    const int count = static_cast<int>(std::min<Eigen::Index>(kTileRows, inputs.rows() - first));
    const Block x = passes.Inputs(count);
    AsRows(x) = inputs.middleRows(first, count).cast<float>();
    outputs.middleRows(first, count) =
        AsRows(passes.Forward(x.data, x.stride, nullptr, count)).cast<double>();
  }
}

double Network::Gradient(const Minibatch& batch, const Loss& loss, std::span<float> gradient) {
  Data& data = *data_;
  const Kernels& kernels = BestKernels();
  const bool pairs = batch.precision == Precision::kMixed && kernels.multiply_pairs != nullptr;
  data.PackTransposed(kernels, pairs);

  const std::size_t tile_rows = kTileRows - (kTileRows % batch.group);
  const std::size_t tiles = (batch.rows.size() + tile_rows - 1) / tile_rows;
  if (tiles == 0) {
    std::ranges::fill(gradient, 0.0F);
    return 0;
  }
  const double worth =
      static_cast<double>(batch.rows.size() * gradient.size()) / kMultipliesPerChunk;
  const int chunks =
      static_cast<int>(std::clamp<double>(worth, 1, std::min<double>(kMostChunks, tiles)));
  const std::ptrdiff_t spacing = std::ssize(data.weights);
  if (std::ssize(data.chunk_gradients) < chunks * spacing)
    data.chunk_gradients.resize(chunks * spacing);

  std::array<double, kMostChunks> losses{};
  const auto sum_chunk = [&](int chunk) {
    const FlushDenormals flush;
    Passes passes(data.packed, kernels, pairs);
    const std::size_t first = tiles * chunk / chunks;
    double sum = 0;
    for (std::size_t index = first; index < tiles * (chunk + 1) / chunks; ++index) {
      const std::size_t start = index * tile_rows;
      const auto rows = batch.rows.subspan(start, std::min(tile_rows, batch.rows.size() - start));
      const int count = static_cast<int>(rows.size());
      const Block outputs = passes.Forward(batch.observations.data(),
                                           batch.observations.outerStride(), rows.data(), count);
      Tile tile{.rows = rows,
                .outputs = AsRows(outputs),
                .gradients = AsRows(passes.OutputGradients(count))};
      sum += loss.Evaluate(tile);
      passes.Backward(count, &data.chunk_gradients[chunk * spacing], index == first);
    }
    losses[chunk] = sum;
  };
  ParallelFor(chunks, std::cref(sum_chunk));

  for (int l = 0; l < layers(); ++l) {
    Block sums = data.packed.layers[l].weights;
    sums.data = &data.chunk_gradients[data.packed.layers[l].offset];
    sums.rows += shape().bias ? 1 : 0;
    kernels.sum_blocks(sums, chunks, spacing, &gradient[data.starts[l]]);
  }
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

void Initialize(Network& network, Random random) {
  std::vector<float> parameters(network.parameters().size());
  for (int l = 0; l < network.layers(); ++l) {
    Rows<float> weights = network.Weights(l, parameters);
    for (float& weight : std::span(weights.data(), weights.size())) {
      double z = random.Normal();
      while (std::abs(z) > 2) z = random.Normal();
      weight = static_cast<float>(z / std::sqrt(weights.rows()));
    }
  }
  network.SetParameters(parameters);
}

}  // namespace myna::nn
