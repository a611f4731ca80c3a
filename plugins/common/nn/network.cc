#include "plugins/common/nn/network.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.h"
#include "plugins/common/nn/bands.h"
#include "plugins/common/nn/flush_denormals.h"
#include "plugins/common/nn/passes.h"

namespace myna::nn {
namespace {

// A minibatch is cut into chunks that threads sum separately. The cut depends only on the sizes, so
// the bits do not depend on the threads. A chunk must be worth the microseconds of handing it over.
constexpr int kMostChunks = 16;
constexpr double kMultipliesPerChunk = 1.2e6;

// Returns the size that spreads the rows evenly over the fewest tiles, and splits no group.
std::size_t TileRows(std::size_t rows, std::size_t group) {
  const auto parts = [](std::size_t whole, std::size_t part) { return (whole + part - 1) / part; };
  const std::size_t most = kTileRows - (kTileRows % group);
  const std::size_t unit = 4 * group;  // The kernels take four rows at a time.
  return std::min(most, unit * parts(rows, unit * parts(rows, most)));
}

Rows<float> AsRows(const Block& block) {
  return {block.data, block.rows, block.columns, block.stride};
}

}  // namespace

double TrainingBytes(const Shape& shape) {
  // The chunks' gradients; then the parameters flat, packed, paired and transposed, the optimizer's
  // four vectors, and a checkpoint of three.
  constexpr double kCopies = kMostChunks + 11;
  double floats = 0;
  for (std::size_t l = 1; l < shape.widths.size(); ++l) {
    const auto stride = static_cast<double>(Stride(shape.widths[l]));
    floats += (kCopies * (shape.widths[l - 1] + 1.0) + 4.0 * kTileRows * Threads()) * stride;
  }
  return sizeof(float) * floats;
}

struct Network::Data {
  Shape shape;
  std::vector<float> parameters;
  Normalizer normalizer;
  PackedNetwork packed;
  Buffer chunk_gradients;

  static Block AtOrigin(Passes& passes) {
    const Block x = passes.Inputs(1);
    std::fill_n(x.data, x.columns, 0.0F);
    return passes.Forward(x.data, x.stride, nullptr, 1);
  }

  // Makes the output y(x) − y(0).
  void Anchor() {
    if (!shape.anchored) return;
    const FlushDenormals flush;
    std::vector<float>& mean = normalizer.output_mean;
    std::ranges::fill(mean, 0.0F);
    packed.SetOutputMean(mean);
    Passes passes(packed, BestKernels());
    const Block y = AtOrigin(passes);
    std::transform(y.data, y.data + y.columns, mean.begin(), std::negate());
    packed.SetOutputMean(mean);
  }

  // The origin acts as one more row, whose output gradient is minus the sum of all the others'. The
  // last bias's gradient is that sum, and cancels.
  void AddAnchorGradient(const Kernels& kernels, Precision precision, int chunks) {
    const FlushDenormals flush;
    Passes passes(packed, kernels, precision);
    AtOrigin(passes);
    const auto bias = [&](int chunk) {
      return packed.BiasGradient(shape.layers() - 1,
                                 &chunk_gradients[chunk * packed.gradient_size()]);
    };
    const Block gradient = passes.OutputGradients(1);
    kernels.sum_blocks(bias(0), chunks, packed.gradient_size(), gradient.data);
    for (int j = 0; j < gradient.columns; ++j) gradient.data[j] /= -normalizer.output_scale[j];
    passes.Backward(1, chunk_gradients.data(), /*first=*/false);
    for (int chunk = 0; chunk < chunks; ++chunk)
      std::fill_n(bias(chunk).data, gradient.columns, 0.0F);
  }
};

Network::Network(const Shape& shape)
    : data_(std::make_unique<Data>(shape, std::vector<float>(shape.Start(shape.layers())),
                                   Normalizer{}, PackedNetwork(shape))) {
  SetNormalizer({.input_mean = std::vector(shape.widths.front(), 0.0F),
                 .input_scale = std::vector(shape.widths.front(), 1.0F),
                 .output_mean = std::vector(shape.widths.back(), 0.0F),
                 .output_scale = std::vector(shape.widths.back(), 1.0F)});
}

Network::Network(Network&&) noexcept = default;
Network& Network::operator=(Network&&) noexcept = default;
Network::~Network() = default;

const Shape& Network::shape() const { return data_->shape; }

const std::vector<float>& Network::parameters() const { return data_->parameters; }

void Network::SetParameters(std::span<const float> parameters) {
  const std::span<float> own = std::span(data_->parameters).last(parameters.size());
  ForEachBand(own.size(), 1, [&](std::size_t first, std::size_t count) {
    std::ranges::copy(parameters.subspan(first, count), own.data() + first);
  });
  data_->packed.SetParameters(data_->parameters);
  data_->Anchor();
}

const Normalizer& Network::normalizer() const { return data_->normalizer; }

void Network::SetNormalizer(Normalizer normalizer) {
  data_->packed.SetNormalizer(normalizer);
  data_->normalizer = std::move(normalizer);
  data_->Anchor();
}

void Network::Forward(MatrixView inputs, MatrixSpan outputs) const {
  const FlushDenormals flush;
  const Kernels& kernels = BestKernels();
  Passes passes(data_->packed, kernels);
  for (Eigen::Index first = 0; first < inputs.rows(); first += kTileRows) {
    const int count = static_cast<int>(std::min<Eigen::Index>(kTileRows, inputs.rows() - first));
    const Block x = passes.Inputs(count);
    kernels.narrow(inputs[first].data(), inputs.outerStride(), x);
    kernels.widen(passes.Forward(x.data, x.stride, nullptr, count), outputs[first].data(),
                  outputs.outerStride());
  }
}

void Network::ForwardFloats(Rows<const float> inputs, Rows<float> outputs) const {
  const FlushDenormals flush;
  Passes passes(data_->packed, BestKernels());
  for (Eigen::Index first = 0; first < inputs.rows(); first += kTileRows) {
    const int count = static_cast<int>(std::min<Eigen::Index>(kTileRows, inputs.rows() - first));
    outputs.middleRows(first, count) =
        AsRows(passes.Forward(inputs[first].data(), inputs.outerStride(), nullptr, count));
  }
}

double Network::Gradient(const Minibatch& batch, const Loss& loss, std::span<float> gradient) {
  Data& data = *data_;
  const Kernels& kernels = BestKernels();
  const Precision precision =
      kernels.multiply_pairs != nullptr ? batch.precision : Precision::kFloat32;
  data.packed.PrepareTraining(kernels, precision);

  if (batch.rows.empty()) {
    std::ranges::fill(gradient, 0.0F);
    return 0;
  }
  const std::size_t tile_rows = TileRows(batch.rows.size(), batch.group);
  const std::size_t tiles = (batch.rows.size() + tile_rows - 1) / tile_rows;
  const double worth =
      static_cast<double>(batch.rows.size() * data.parameters.size()) / kMultipliesPerChunk;
  const int chunks =
      static_cast<int>(std::clamp<double>(worth, 1, std::min<double>(kMostChunks, tiles)));
  const std::ptrdiff_t spacing = data.packed.gradient_size();
  if (std::ssize(data.chunk_gradients) < chunks * spacing)
    data.chunk_gradients.resize(chunks * spacing);

  std::array<double, kMostChunks> losses{};
  const auto first_tile = [&](int chunk) { return tiles * chunk / chunks; };
  const auto sum_chunk = [&](int chunk) {
    const FlushDenormals flush;
    Passes passes(data.packed, kernels, precision);
    const std::size_t first = first_tile(chunk);
    double sum = 0;
    for (std::size_t index = first; index < first_tile(chunk + 1); ++index) {
      const std::size_t start = index * tile_rows;
      const auto rows = batch.rows.subspan(start, std::min(tile_rows, batch.rows.size() - start));
      const int count = static_cast<int>(rows.size());
      // Fetch the next tile's rows, up to their ends, where callers keep the labels.
      for (const int row : batch.rows.subspan(
               start + count, std::min(tile_rows, batch.rows.size() - start - count))) {
        __builtin_prefetch(batch.observations[row].data(), 0, 2);
        __builtin_prefetch(batch.observations[row + 1].data() - 1, 0, 2);
      }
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
  // Chunks differ in length, so a thread takes those whose middle is in its share of the tiles.
  const int threads = std::min(Threads(), chunks);
  const auto sum_share = [&](int thread) {
    for (int chunk = 0; chunk < chunks; ++chunk) {
      if (std::cmp_equal((first_tile(chunk) + first_tile(chunk + 1)) * threads / (2 * tiles),
                         thread))
        sum_chunk(chunk);
    }
  };
  ParallelFor(threads, std::cref(sum_share));

  if (shape().anchored) data.AddAnchorGradient(kernels, precision, chunks);
  data.packed.SumGradients(kernels, data.chunk_gradients.data(), chunks, gradient);
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

void Initialize(Network& network, Random random, double output_gain) {
  std::vector<float> parameters(network.parameters().size());
  for (int l = 0; l < network.shape().layers(); ++l) {
    Rows<float> weights = network.shape().Weights(l, parameters);
    for (float& weight : std::span(weights.data(), weights.size())) {
      double z = random.Normal();
      while (std::abs(z) > 2) z = random.Normal();
      weight = static_cast<float>((l + 1 == network.shape().layers() ? output_gain : 1) * z /
                                  std::sqrt(weights.rows()));
    }
  }
  network.SetParameters(parameters);
}

}  // namespace myna::nn
