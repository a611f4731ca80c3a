#include "core/exporter.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace myna {
namespace {

bool IsLayer(const Graph::Node& node) {
  return std::holds_alternative<Graph::Affine>(node) ||
         std::holds_alternative<Graph::Activate>(node);
}

// For each value, whether a layer comes before it and after it. A layer's own result has both.
struct Places {
  std::vector<bool> after_layer;
  std::vector<bool> before_layer;

  explicit Places(const Graph& graph)
      : after_layer(graph.nodes.size() + 1), before_layer(after_layer) {
    for (size_t n = 0; n < graph.nodes.size(); ++n) {
      after_layer[n + 1] = IsLayer(graph.nodes[n]) ||
                           std::ranges::any_of(InputsOf(graph.nodes[n]), [&](int input) -> bool {
                             return after_layer[input];
                           });
    }
    for (size_t value = graph.nodes.size(); value > 0; --value) {
      if (IsLayer(graph.nodes[value - 1])) before_layer[value] = true;
      if (!before_layer[value]) continue;
      for (const int input : InputsOf(graph.nodes[value - 1])) before_layer[input] = true;
    }
  }
};

bool FloatHolds(double centre, double spread) {
  constexpr double kShare = 1e-4;
  constexpr double kWidest = 1e30;  // Far enough inside the range of a float for sums and tails.
  constexpr double kRounding = std::numeric_limits<float>::epsilon() / 2;
  if (!std::isnormal(spread)) return true;  // It is ignored, or constant.
  return spread < kWidest && spread > 1 / kWidest &&
         kRounding * std::abs(centre) <= kShare * spread;
}

}  // namespace

std::vector<int> InputsOf(const Graph::Node& node) {
  return std::visit(
      [](const auto& operation) {
        if constexpr (requires { operation.inputs; }) {
          return operation.inputs;
        } else {
          return std::vector{operation.input};
        }
      },
      node);
}

Precision NeededPrecision(const Graph& graph) {
  const Places places(graph);
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    const auto* rescale = std::get_if<Graph::Rescale>(&graph.nodes[n]);
    if (rescale == nullptr) continue;
    for (size_t j = 0; j < rescale->scale.size(); ++j) {
      const double scale = std::abs(rescale->scale[j]);
      if (!places.after_layer[n + 1] && !FloatHolds(rescale->shift[j], 1 / scale))
        return Precision::kDouble;
      if (!places.before_layer[n + 1] && !FloatHolds(rescale->offset[j], scale))
        return Precision::kDouble;
    }
  }
  return Precision::kFloat;
}

void PrecisionOptions::Declare(Schema& schema) {
  schema.Choice("precision", precision, {"float", "double"},
                "Of observations and real actions. By default float, unless that is too coarse for "
                "one of them.");
}

TypedGraph PrecisionOptions::GraphOf(const Policy& policy) const {
  Graph graph = policy.ToGraph();
  const Precision outer = precision.value_or(NeededPrecision(graph));
  const Places places(graph);
  std::vector types{outer};
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    const bool inner = places.after_layer[n + 1] && places.before_layer[n + 1];
    types.push_back(inner ? Precision::kFloat : outer);
    auto* rescale = std::get_if<Graph::Rescale>(&graph.nodes[n]);
    if (rescale == nullptr || types.back() == Precision::kDouble) continue;
    for (size_t j = 0; j < rescale->shift.size(); ++j) {
      const double rounded = static_cast<float>(rescale->shift[j]);
      rescale->offset[j] += (rounded - rescale->shift[j]) * rescale->scale[j];
      rescale->shift[j] = rounded;
    }
  }
  return {.graph = std::move(graph), .types = std::move(types), .precision = outer};
}

std::vector<std::string> PrecisionOptions::NotesOn(const Policy& policy) const {
  if (precision == Precision::kDouble || NeededPrecision(policy.ToGraph()) == Precision::kFloat)
    return {};
  const std::string cause =
      "An observation or action is too far from zero, for its spread, to fit a float. ";
  return {cause + (precision ? "This export rounds it, and so acts less exactly than the policy."
                             : "So the export takes and gives doubles; --precision float overrides "
                               "that.")};
}

}  // namespace myna
