#pragma once

#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "core/matrix.h"

namespace myna {

enum class Activation : uint8_t { kTanh, kRelu };

/// A policy as a list of primitives, so that other runtimes can run it without knowing its plugin.
/// Value 0 is the observation, value i + 1 is the result of node i, and the last is the action.
struct Graph {
  /// y = x W + b, with W stored inputs by outputs.
  struct Affine {
    int input;
    Table<float> weights;
    std::vector<float> bias;
  };
  /// y = (x − shift) * scale + offset, element by element. Folding it into a neighbouring layer
  /// would lose precision where the shift or the offset dwarfs the spread, and so would float32.
  struct Rescale {
    int input;
    std::vector<double> shift;
    std::vector<double> scale;
    std::vector<double> offset;
  };
  struct Activate {
    int input;
    Activation activation;
  };
  struct WeightedSum {
    std::vector<int> inputs;
    std::vector<double> weights;
  };
  struct Clip {
    int input;
    std::vector<double> low;
    std::vector<double> high;
  };
  /// The index of the first of the largest.
  struct ArgMax {
    int input;
  };
  using Node = std::variant<Affine, Rescale, Activate, WeightedSum, Clip, ArgMax>;

  static constexpr int kObservation = 0;

  /// Appends a node, and returns the number of its value.
  int Add(Node node) {
    nodes.push_back(std::move(node));
    return static_cast<int>(nodes.size());
  }

  std::vector<Node> nodes;
};

}  // namespace myna
