#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/trainable.h"
#include "plugins/common/nn/buffer.h"
#include "plugins/common/nn/kernels.h"
#include "plugins/common/nn/shape.h"

namespace myna::nn {

/// A network's numbers in the padded layouts that the kernels read, and the layout of the gradients
/// that they write.
class PackedNetwork {
 public:
  struct Layer {
    Block weights;     ///< Inputs by outputs. The bias is one more row after them.
    Block transposed;  ///< For the backward pass, in the precision that it uses.
    Block paired;  ///< Row pairs of the weights between hidden layers, for Precision::kBfloat16.
    std::ptrdiff_t gradient_offset;

    float* bias() const { return weights[weights.rows]; }
  };

  explicit PackedNetwork(Shape shape);
  PackedNetwork(PackedNetwork&&) = default;  // A copy would point into the original.

  void SetParameters(std::span<const float> parameters);
  void SetNormalizer(const Normalizer& normalizer);
  void SetOutputMean(std::span<const float> mean);
  /// Brings each layer's `transposed` and `paired` up to date, for a precision that the kernels
  /// have.
  void PrepareTraining(const Kernels& kernels, Precision precision);

  const std::vector<Layer>& layers() const { return layers_; }
  Activation activation() const { return shape_.activation; }
  bool frozen() const { return shape_.frozen; }
  /// The last layer's weights, as Kernels::forward_last takes them.
  const Block& last_weights() const { return last_weights_; }
  Scaling input() const { return input_; }
  Scaling output() const { return output_; }

  /// The floats in a padded gradient.
  std::ptrdiff_t gradient_size() const { return gradient_size_; }
  /// Return a layer's parts of a padded gradient. The last layer's weights are transposed.
  Block WeightGradient(std::size_t layer, float* gradient) const;
  Block BiasGradient(std::size_t layer, float* gradient) const;
  /// Adds `count` adjacent padded gradients, in order, into one laid out like the parameters.
  void SumGradients(const Kernels& kernels, float* padded, int count, std::span<float> sum) const;

 private:
  Shape shape_;
  std::vector<Layer> layers_;
  Block last_weights_{};
  Scaling input_{};
  Scaling output_{};
  std::ptrdiff_t gradient_size_ = 0;
  Buffer weights_;
  Buffer transposed_;
  Buffer paired_;
  Buffer scalings_;
};

}  // namespace myna::nn
