#include "plugins/exporters/c/statements.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

#include "core/formatted.h"

namespace myna {
namespace {

std::string Literal(float value) {
  if (std::isinf(value)) return value > 0 ? "INFINITY" : "-INFINITY";
  return Formatted("{:#.9g}f", std::abs(value) < std::numeric_limits<float>::min() ? 0 : value);
}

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

// Every loop has a fixed length, and runs over adjacent floats, so that compilers vectorise it. A
// value's array is used again once nothing more reads it, so a mixture needs little more stack than
// one member.
class Writer {
 public:
  Writer(const Graph& graph, int observation_size, std::string prefix)
      : graph_(graph), prefix_(std::move(prefix)), values_{{"observation", observation_size}} {}

  Statements Write() {
    std::map<int, size_t> last_reader;
    for (size_t n = 0; n < graph_.nodes.size(); ++n) {
      for (const int input : InputsOf(graph_.nodes[n])) last_reader[input] = n;
    }
    for (size_t n = 0; n < graph_.nodes.size(); ++n) {
      std::visit([this](const auto& operation) { Emit(operation); }, graph_.nodes[n]);
      for (const int input : InputsOf(graph_.nodes[n])) {
        if (input == Graph::kObservation || last_reader[input] != n) continue;
        free_.emplace(values_[input].size, values_[input].name);
        last_reader[input] = graph_.nodes.size();  // It may be this node's input twice.
      }
    }
    ForEach(Formatted("action[j] = {}[j];", values_.back().name));
    result_.body = declarations_ + result_.body;
    return result_;
  }

 private:
  struct Value {
    std::string name;
    int size;
  };

  // Adds the next value, and returns its name.
  std::string Next(size_t size) {
    auto unused = free_.extract(static_cast<int>(size));
    const std::string name = unused ? unused.mapped() : Formatted("v{}", values_.size());
    if (!unused) {
      declarations_ += Formatted("  float {}[{}];\n", name, size);
      result_.stack_floats += size;
    }
    values_.push_back({.name = name, .size = static_cast<int>(size)});
    return name;
  }

  template <class Numbers>
  std::string Constant(std::string_view what, const Numbers& numbers) {
    const std::string name = Formatted("{}_{}{}", prefix_, what, values_.size() - 1);
    result_.constants += ArrayOf(name, std::vector<float>(numbers.begin(), numbers.end()));
    return name;
  }

  void ForEach(std::string_view statement, std::string_view indent = "  ") {
    result_.body +=
        Formatted("{}for (int j = 0; j < {}; ++j) {}\n", indent, values_.back().size, statement);
  }

  void Emit(const Graph::Affine& node) {
    const Value x = values_[node.input];
    const std::string y = Next(node.bias.size());
    ForEach(Formatted("{}[j] = {}[j];", y, Constant("bias", node.bias)));
    result_.body += Formatted("  for (long i = 0; i < {}; ++i)\n", x.size);
    ForEach(Formatted("{}[j] += {}[i] * {}[i * {} + j];", y, x.name,
                      Constant("weights", node.weights.values()), node.bias.size()),
            "    ");
  }

  void Emit(const Graph::Rescale& node) {
    const std::string y = Next(node.scale.size());
    const std::string shift = Constant("shift", node.shift);
    const std::string scale = Constant("scale", node.scale);
    ForEach(Formatted("{}[j] = ({}[j] - {}[j]) * {}[j] + {}[j];", y, values_[node.input].name,
                      shift, scale, Constant("offset", node.offset)));
  }

  void Emit(const Graph::Activate& node) {
    const Value x = values_[node.input];
    const std::string y = Next(x.size);
    ForEach(node.activation == Activation::kTanh
                ? Formatted("{}[j] = tanhf({}[j]);", y, x.name)
                : Formatted("{0}[j] = {1}[j] < 0.0f ? 0.0f : {1}[j];", y, x.name));
  }

  void Emit(const Graph::WeightedSum& node) {
    const std::string y = Next(values_[node.inputs[0]].size);
    for (size_t k = 0; k < node.inputs.size(); ++k)
      ForEach(Formatted("{}[j] {}= {} * {}[j];", y, k == 0 ? "" : "+",
                        Literal(static_cast<float>(node.weights[k])),
                        values_[node.inputs[k]].name));
  }

  // NaN stays NaN, so that the caller can see it.
  void Emit(const Graph::Clip& node) {
    const std::string y = Next(node.low.size());
    const std::string low = Constant("low", node.low);
    ForEach(Formatted("{0}[j] = {1}[j] < {2}[j] ? {2}[j] : {1}[j] > {3}[j] ? {3}[j] : {1}[j];", y,
                      values_[node.input].name, low, Constant("high", node.high)));
  }

  void Emit(const Graph::ArgMax& node) {
    const Value x = values_[node.input];
    result_.body += Formatted(
        "  {0}[0] = 0.0f;\n  for (int j = 1; j < {1}; ++j)\n    if ({2}[j] > {2}[(int){0}[0]]) "
        "{0}[0] = (float)j;\n",
        Next(1), x.size, x.name);
  }

  const Graph& graph_;
  std::string prefix_;
  std::vector<Value> values_;
  std::multimap<int, std::string> free_;  // By size.
  std::string declarations_;
  Statements result_;
};

}  // namespace

std::string ArrayOf(const std::string& name, std::span<const float> values) {
  constexpr size_t kInLine = 6;
  std::string text = Formatted("static const float {}[{}] = {{", name, values.size());
  for (size_t i = 0; i < values.size(); ++i)
    text += Formatted("{}{},", i % kInLine == 0 ? "\n  " : " ", Literal(values[i]));
  return text + "\n};\n";
}

Statements ToStatements(const Graph& graph, int observation_size, const std::string& prefix) {
  return Writer(graph, observation_size, prefix).Write();
}

}  // namespace myna
