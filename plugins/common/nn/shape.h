#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/graph.h"
#include "core/matrix.h"

namespace myna::nn {

/// The layers of a multilayer perceptron, and the layout of its parameters: layer by layer, the
/// weights (inputs by outputs, row-major) and then the bias.
struct Shape {
  std::vector<int> widths;  ///< Inputs, each hidden layer, outputs.
  Activation activation = Activation::kTanh;
  bool bias = true;
  /// The output mean follows the parameters, so that a zero input gives exactly a zero output.
  bool anchored = false;
  /// Only the last layer is trained.
  bool frozen = false;

  int layers() const { return static_cast<int>(widths.size()) - 1; }

  /// Returns the number of parameters that come before a layer's.
  std::size_t Start(int layer) const {
    std::size_t start = 0;
    for (int l = 0; l < layer; ++l) start += (std::size_t{bias} + widths[l]) * widths[l + 1];
    return start;
  }

  /// Return a layer's part of a vector laid out like the parameters. The bias may be empty.
  Rows<float> Weights(int layer, std::span<float> parameters) const {
    return {&parameters[Start(layer)], widths[layer], widths[layer + 1]};
  }
  std::span<float> Bias(int layer, std::span<float> parameters) const {
    return parameters.first(Start(layer + 1)).last(bias ? widths[layer + 1] : 0);
  }
};

std::vector<int> Widths(int inputs, std::vector<int> hidden, int outputs);

/// Puts a network's inputs and outputs on the scale of the data: the layers see
/// (x − input_mean) / input_scale, and their result y becomes y * output_scale + output_mean.
struct Normalizer {
  std::vector<float> input_mean;
  std::vector<float> input_scale;
  std::vector<float> output_mean;
  std::vector<float> output_scale;
};

}  // namespace myna::nn
