#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/archive.h"
#include "core/matrix.h"
#include "core/random.h"
#include "core/trainable.h"
#include "plugins/common/nn/shape.h"

namespace myna::nn {

/// A multilayer perceptron in float32. A tile of rows goes through every layer, the loss and every
/// layer again while it sits in the cache.
class Network {
 public:
  /// Starts with zero parameters and a normaliser that changes nothing.
  explicit Network(const Shape& shape);
  Network(Network&&) noexcept;
  Network& operator=(Network&&) noexcept;
  ~Network();

  const Shape& shape() const;

  const std::vector<float>& parameters() const;
  /// If there are too few, they are those of the last layers.
  void SetParameters(std::span<const float> parameters);

  const Normalizer& normalizer() const;
  void SetNormalizer(Normalizer normalizer);

  /// Thread-safe. A row's result never depends on the other rows.
  void Forward(MatrixView inputs, MatrixSpan outputs) const;
  void ForwardFloats(Rows<const float> inputs, Rows<float> outputs) const;
  /// As Trainable::Gradient. That of a frozen network is by the last layer alone.
  double Gradient(const Minibatch& batch, const Loss& loss, std::span<float> gradient);

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

/// Returns the memory that a network of this shape takes while it is trained.
double TrainingBytes(const Shape& shape);

/// Draws each weight from a standard normal cut off at ±2, over √fan-in, and zeroes the biases. The
/// last layer's are then multiplied by `output_gain`.
void Initialize(Network& network, Random random, double output_gain = 1);

/// Save and load the parameters and the normaliser, for a network whose inputs and outputs are
/// measured from an origin. Load returns that, with zeros for a part that was not saved.
void Save(const Network& network, Archive out, const Origin& origin = {});
Origin Load(const Archive& in, Network& network);

}  // namespace myna::nn
