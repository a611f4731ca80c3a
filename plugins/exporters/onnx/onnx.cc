#include <onnx/checker.h>
#include <onnx/onnx_pb.h>
#include <nlohmann/json.hpp>

#include "core/exporter.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/plugin.h"

namespace myna {
namespace {

int ElementType(Precision type) {
  return type == Precision::kDouble ? onnx::TensorProto::DOUBLE : onnx::TensorProto::FLOAT;
}

/// Adds ONNX's nodes for each of a graph's.
class Builder {
 public:
  Builder(const TypedGraph& source, onnx::GraphProto& graph) : source_(source), graph_(graph) {}

  // Runtimes disagree on what Min, Max, Relu and ArgMax make of NaN. So a fault is found by sums
  // alone, in the observation and before the last node, and is put into the action at the end.
  void Build() {
    const std::vector<Graph::Node>& nodes = source_.graph.nodes;
    for (const Graph::Node& node : nodes) {
      type_ = source_.types[values_.size()];
      values_.push_back(
          std::visit([this](const auto& operation) { return Emit(operation); }, node));
    }
    type_ = source_.precision;
    std::string fault = NanUnlessFinite(Graph::kObservation);
    for (const int input : InputsOf(nodes.back()))
      fault = Node("Add", {fault, NanUnlessFinite(input)});
    if (std::holds_alternative<Graph::ArgMax>(nodes.back())) {
      Node("Where", {Node("IsNaN", {Cast(fault, Precision::kFloat)}), Integer(-1), values_.back()});
    } else {
      Node("Add", {Input(static_cast<int>(nodes.size())), fault});
    }
  }

 private:
  onnx::TensorProto& Tensor(int type) {
    onnx::TensorProto& tensor = *graph_.add_initializer();
    tensor.set_name(Formatted("constant{}", graph_.initializer_size()));
    tensor.set_data_type(type);
    return tensor;
  }

  template <class Numbers>
  std::string Constant(const Numbers& numbers, int64_t rows = 0) {
    onnx::TensorProto& tensor = Tensor(ElementType(type_));
    if (rows > 0) tensor.add_dims(rows);
    tensor.add_dims(std::ssize(numbers) / std::max<int64_t>(rows, 1));
    for (const double number : numbers) {
      if (type_ == Precision::kDouble) {
        tensor.add_double_data(number);
      } else {
        tensor.add_float_data(static_cast<float>(number));
      }
    }
    return tensor.name();
  }

  std::string Integer(int64_t number) {
    onnx::TensorProto& tensor = Tensor(onnx::TensorProto::INT64);
    tensor.add_dims(1);
    tensor.add_int64_data(number);
    return tensor.name();
  }

  std::string Node(const std::string& operation, const std::vector<std::string>& inputs) {
    onnx::NodeProto& node = *graph_.add_node();
    node.set_op_type(operation);
    for (const std::string& input : inputs) node.add_input(input);
    node.add_output(Formatted("value{}", graph_.node_size()));
    return node.output(0);
  }

  std::string Node(const std::string& operation, const std::string& input, const char* attribute,
                   int value) {
    std::string output = Node(operation, {input});
    onnx::AttributeProto& added = *graph_.mutable_node()->rbegin()->add_attribute();
    added.set_name(attribute);
    added.set_type(onnx::AttributeProto::INT);
    added.set_i(value);
    return output;
  }

  std::string Cast(const std::string& value, Precision type) {
    return Node("Cast", value, "to", ElementType(type));
  }

  // Returns a value in the type of the node that is being added.
  std::string Input(int value) {
    return source_.types[value] == type_ ? values_[value] : Cast(values_[value], type_);
  }

  // Returns a column that is 0 for each row that is finite, since only then x − x = 0.
  std::string NanUnlessFinite(int value) {
    const std::string x = Input(value);
    return Node("ReduceSum", {Node("Sub", {x, x}), Integer(1)});
  }

  std::string Emit(const Graph::Affine& node) {
    return Node("Gemm", {Input(node.input), Constant(node.weights.values(), node.weights.rows()),
                         Constant(node.bias)});
  }
  std::string Emit(const Graph::Rescale& node) {
    return Node("Add", {Node("Mul", {Node("Sub", {Input(node.input), Constant(node.shift)}),
                                     Constant(node.scale)}),
                        Constant(node.offset)});
  }
  std::string Emit(const Graph::Activate& node) {
    return Node(node.activation == Activation::kTanh ? "Tanh" : "Relu", {Input(node.input)});
  }
  std::string Emit(const Graph::WeightedSum& node) {
    std::vector<std::string> terms;
    terms.reserve(node.inputs.size());
    for (size_t k = 0; k < node.inputs.size(); ++k)
      terms.push_back(Node("Mul", {Input(node.inputs[k]), Constant(std::array{node.weights[k]})}));
    return Node("Sum", terms);
  }
  // ONNX's own Clip takes one limit for every column.
  std::string Emit(const Graph::Clip& node) {
    return Node("Min", {Node("Max", {Input(node.input), Constant(node.low)}), Constant(node.high)});
  }
  std::string Emit(const Graph::ArgMax& node) {
    return Node("ArgMax", values_[node.input], "axis", 1);
  }

  const TypedGraph& source_;
  onnx::GraphProto& graph_;
  std::vector<std::string> values_{"observation"};
  Precision type_ = Precision::kFloat;
};

void Declare(onnx::ValueInfoProto& value, const std::string& name, int type, int size,
             const std::vector<std::string>& columns) {
  value.set_name(name);
  value.set_doc_string(nlohmann::json(columns).dump(-1, ' ', /*ensure_ascii=*/true,
                                                    nlohmann::json::error_handler_t::replace));
  onnx::TypeProto::Tensor& tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  tensor.mutable_shape()->add_dim()->set_dim_param("batch");
  tensor.mutable_shape()->add_dim()->set_dim_value(size);
}

class Onnx final : public Exporter {
 public:
  using Options = PrecisionOptions;

  Onnx(Options& options, const Context& /*context*/) : options_(options) {}

  std::vector<std::string> Notes(const Deployment& deployment) const override {
    return options_.NotesOn(deployment.policy);
  }

  // The producer's name is the second field.
  bool Recognizes(std::string_view head) const override {
    return head.substr(0, 16).find("\x04Myna") != std::string_view::npos;
  }

  std::string Export(const Deployment& deployment) const override {
    const Spaces& spaces = deployment.policy.spaces();
    // Versions from 2020, so that old runtimes on devices can load it.
    onnx::ModelProto model;
    model.set_ir_version(7);
    model.add_opset_import()->set_version(13);
    model.set_producer_name("Myna");
    model.set_doc_string(std::string(kSeal));
    onnx::GraphProto& graph = *model.mutable_graph();
    graph.set_name("policy");
    const TypedGraph source = options_.GraphOf(deployment.policy);
    const int real = ElementType(source.precision);
    Builder(source, graph).Build();
    graph.mutable_node()->rbegin()->set_output(0, "action");
    Declare(*graph.add_input(), "observation", real, spaces.observation.size(),
            deployment.observation_names);
    Declare(*graph.add_output(), "action",
            spaces.action.discrete ? int{onnx::TensorProto::INT64} : real, spaces.action.size(),
            deployment.action_names);
    onnx::checker::check_model(model, /*full_check=*/true);
    return model.SerializeAsString();
  }

 private:
  Options options_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Onnx, "onnx", "An ONNX model with a free batch dimension.")
