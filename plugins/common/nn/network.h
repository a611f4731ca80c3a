#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "core/matrix.h"
#include "core/random.h"
#include "core/trainable.h"

namespace myna::nn {

struct Shape {
  std::vector<int> widths;  ///< Inputs, each hidden layer, outputs.
  Activation activation = Activation::kTanh;
  bool bias = true;

  /// Returns the number of parameters, as a double so that it cannot overflow.
  double Parameters() const;
  /// Returns the memory that a network of this shape takes while it is trained.
  double TrainingBytes() const;
};

/// Puts a network's inputs and outputs on the scale of the data: the layers see
/// (x − input_mean) / input_scale, and their result y becomes y * output_scale + output_mean.
struct Normalizer {
  std::vector<float> input_mean;
  std::vector<float> input_scale;
  std::vector<float> output_mean;
  std::vector<float> output_scale;
};

/// A multilayer perceptron in float32. A tile of rows goes through every layer, the loss and every
/// layer again while it sits in the cache.
///
/// The parameters are, layer by layer, the weights (inputs by outputs, row-major) and then the
/// bias.
class Network {
 public:
  /// Starts with zero parameters and a normaliser that changes nothing.
  explicit Network(Shape shape);
  Network(Network&&) noexcept;
  Network& operator=(Network&&) noexcept;
  ~Network();

  const Shape& shape() const;
  int layers() const { return static_cast<int>(shape().widths.size()) - 1; }

  const std::vector<float>& parameters() const;
  void SetParameters(std::span<const float> parameters);
  /// Return a layer's part of a vector laid out like the parameters. The bias may be empty.
  Rows<float> Weights(int layer, std::span<float> parameters) const;
  std::span<float> Bias(int layer, std::span<float> parameters) const;

  const Normalizer& normalizer() const;
  void SetNormalizer(Normalizer normalizer);

  /// Thread-safe. A row's result never depends on the other rows.
  void Forward(MatrixView inputs, MatrixSpan outputs) const;
  /// As Trainable::Gradient.
  double Gradient(const Minibatch& batch, const Loss& loss, std::span<float> gradient);

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

/// Draws each weight from a standard normal cut off at ±2, over √fan-in, and zeroes the biases.
void Initialize(Network& network, Random random);

}  // namespace myna::nn
