#include "plugins/exporters/c/statements.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/formatted.h"

namespace myna {
namespace {

std::string Literal(double value, Precision type) {
  const auto narrow = static_cast<float>(value);
  if (std::isinf(type == Precision::kDouble ? value : narrow))
    return value > 0 ? "INFINITY" : "-INFINITY";
  if (type == Precision::kDouble) return Formatted("{:#.17g}", std::isnormal(value) ? value : 0);
  return Formatted("{:#.9g}f", std::isnormal(narrow) ? narrow : 0);
}

// Every loop has a fixed length, and runs over adjacent floats, so that compilers vectorise it. A
// value's array is used again once nothing more reads it, so a mixture needs little more stack than
// one member.
class Writer {
 public:
  Writer(const TypedGraph& graph, int observation_size, std::string prefix)
      : nodes_(graph.graph.nodes),
        types_(graph.types),
        precision_(graph.precision),
        prefix_(std::move(prefix)),
        values_{{"observation", observation_size}} {}

  Statements Write() {
    std::map<int, size_t> last_reader;
    for (size_t n = 0; n < nodes_.size(); ++n) {
      for (const int input : InputsOf(nodes_[n])) last_reader[input] = n;
    }
    CheckFinite(Graph::kObservation);
    for (size_t n = 0; n < nodes_.size(); ++n) {
      // A last clip or choice would hide an overflow.
      if (n + 1 == nodes_.size())
        std::ranges::for_each(InputsOf(nodes_[n]), [this](int input) { CheckFinite(input); });
      std::visit([this](const auto& operation) { Emit(operation); }, nodes_[n]);
      for (const int input : InputsOf(nodes_[n])) {
        if (input == Graph::kObservation || last_reader[input] != n) continue;
        free_.emplace(std::pair{types_[input], values_[input].size}, values_[input].name);
        last_reader[input] = nodes_.size();  // It may be this node's input twice.
      }
    }
    const int last = static_cast<int>(nodes_.size());
    CheckFinite(last);
    ForEach(Formatted("action[j] = failed ? ({})NAN : {};", TypeName(precision_),
                      Element(last, precision_)));
    result_.body =
        Formatted("{}  int failed = 0;\n{}  return failed;\n", declarations_, result_.body);
    return result_;
  }

 private:
  struct Value {
    std::string name;
    int size;
  };

  // Of the latest value.
  Precision type() const { return types_[values_.size() - 1]; }

  // Adds the next value, and returns its name.
  std::string Next(size_t size) {
    const Precision next = types_[values_.size()];
    auto unused = free_.extract({next, static_cast<int>(size)});
    const std::string name = unused ? unused.mapped() : Formatted("v{}", values_.size());
    if (!unused) {
      declarations_ += Formatted("  {} {}[{}];\n", TypeName(next), name, size);
      result_.stack_bytes += size * (next == Precision::kDouble ? sizeof(double) : sizeof(float));
    }
    values_.push_back({.name = name, .size = static_cast<int>(size)});
    return name;
  }

  // Returns an expression for an element of a value, in the wanted type.
  std::string Element(int value, Precision wanted, char index = 'j') const {
    return Formatted("{}{}[{}]", types_[value] == wanted ? "" : Formatted("({})", TypeName(wanted)),
                     values_[value].name, index);
  }

  template <class Numbers>
  std::string Constant(std::string_view what, const Numbers& numbers) {
    const std::string name = Formatted("{}_{}{}", prefix_, what, values_.size() - 1);
    result_.constants += ArrayOf(name, std::vector<double>(numbers.begin(), numbers.end()), type());
    return name;
  }

  void ForEach(std::string_view statement, std::string_view indent = "  ") {
    result_.body +=
        Formatted("{}for (int j = 0; j < {}; ++j) {}\n", indent, values_.back().size, statement);
  }

  void CheckFinite(int value) {
    result_.body += Formatted("  for (int j = 0; j < {}; ++j) failed |= !{}_is_finite({});\n",
                              values_[value].size, prefix_, Element(value, precision_));
  }

  void Emit(const Graph::Affine& node) {
    const std::string y = Next(node.bias.size());
    ForEach(Formatted("{}[j] = {}[j];", y, Constant("bias", node.bias)));
    result_.body += Formatted("  for (long i = 0; i < {}; ++i)\n", values_[node.input].size);
    ForEach(Formatted("{}[j] += {} * {}[i * {} + j];", y, Element(node.input, type(), 'i'),
                      Constant("weights", node.weights.values()), node.bias.size()),
            "    ");
  }

  void Emit(const Graph::Rescale& node) {
    const std::string y = Next(node.scale.size());
    const std::string shift = Constant("shift", node.shift);
    const std::string scale = Constant("scale", node.scale);
    ForEach(Formatted("{}[j] = ({} - {}[j]) * {}[j] + {}[j];", y, Element(node.input, type()),
                      shift, scale, Constant("offset", node.offset)));
  }

  void Emit(const Graph::Activate& node) {
    const std::string y = Next(values_[node.input].size);
    const std::string x = Element(node.input, type());
    ForEach(node.activation == Activation::kTanh
                ? Formatted("{}[j] = tanhf({});", y, x)
                : Formatted("{0}[j] = {1} < 0.0f ? 0.0f : {1};", y, x));
  }

  void Emit(const Graph::WeightedSum& node) {
    const std::string y = Next(values_[node.inputs[0]].size);
    for (size_t k = 0; k < node.inputs.size(); ++k)
      ForEach(Formatted("{}[j] {}= {} * {};", y, k == 0 ? "" : "+",
                        Literal(node.weights[k], type()), Element(node.inputs[k], type())));
  }

  // NaN stays NaN, so that a later check can see it.
  void Emit(const Graph::Clip& node) {
    const std::string y = Next(node.low.size());
    const std::string low = Constant("low", node.low);
    ForEach(Formatted("{0}[j] = {1} < {2}[j] ? {2}[j] : {1} > {3}[j] ? {3}[j] : {1};", y,
                      Element(node.input, type()), low, Constant("high", node.high)));
  }

  void Emit(const Graph::ArgMax& node) {
    const Value x = values_[node.input];
    const std::string y = Next(1);
    result_.body += Formatted(
        "  {0}[0] = 0;\n  for (int j = 1; j < {1}; ++j)\n    if ({2}[j] > {2}[(int){0}[0]]) "
        "{0}[0] = ({3})j;\n",
        y, x.size, x.name, TypeName(type()));
  }

  const std::vector<Graph::Node>& nodes_;
  const std::vector<Precision>& types_;
  Precision precision_;
  std::string prefix_;
  std::vector<Value> values_;
  std::multimap<std::pair<Precision, int>, std::string> free_;  // By type and size.
  std::string declarations_;
  Statements result_;
};

}  // namespace

std::string TypeName(Precision type) { return type == Precision::kDouble ? "double" : "float"; }

std::string ArrayOf(const std::string& name, std::span<const double> values, Precision type) {
  const size_t in_line = type == Precision::kDouble ? 4 : 6;
  std::string text = Formatted("static const {} {}[{}] = {{", TypeName(type), name, values.size());
  for (size_t i = 0; i < values.size(); ++i)
    text += Formatted("{}{},", i % in_line == 0 ? "\n  " : " ", Literal(values[i], type));
  return text + "\n};\n";
}

Statements ToStatements(const TypedGraph& graph, int observation_size, const std::string& prefix) {
  return Writer(graph, observation_size, prefix).Write();
}

}  // namespace myna
