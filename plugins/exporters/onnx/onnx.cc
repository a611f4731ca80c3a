#include <onnx/checker.h>
#include <onnx/onnx_pb.h>
#include <nlohmann/json.hpp>

#include "core/exporter.h"
#include "core/formatted.h"
#include "core/plugin.h"

namespace myna {
namespace {

/// Adds ONNX's nodes for each of a graph's.
class Builder {
 public:
  explicit Builder(onnx::GraphProto& graph) : graph_(graph) {}

  void Build(const Graph& graph) {
    for (const Graph::Node& node : graph.nodes)
      values_.push_back(
          std::visit([this](const auto& operation) { return Emit(operation); }, node));
  }

 private:
  template <class Numbers>
  std::string Constant(const Numbers& numbers, int64_t rows = 0) {
    onnx::TensorProto& tensor = *graph_.add_initializer();
    tensor.set_name(Formatted("constant{}", graph_.initializer_size()));
    tensor.set_data_type(onnx::TensorProto::FLOAT);
    if (rows > 0) tensor.add_dims(rows);
    tensor.add_dims(std::ssize(numbers) / std::max<int64_t>(rows, 1));
    for (const auto number : numbers) tensor.add_float_data(static_cast<float>(number));
    return tensor.name();
  }

  std::string Node(const std::string& operation, const std::vector<std::string>& inputs) {
    onnx::NodeProto& node = *graph_.add_node();
    node.set_op_type(operation);
    for (const std::string& input : inputs) node.add_input(input);
    node.add_output(Formatted("value{}", graph_.node_size()));
    return node.output(0);
  }

  std::string Emit(const Graph::Affine& node) {
    return Node("Gemm", {values_[node.input], Constant(node.weights.values(), node.weights.rows()),
                         Constant(node.bias)});
  }
  std::string Emit(const Graph::Rescale& node) {
    return Node("Add", {Node("Mul", {Node("Sub", {values_[node.input], Constant(node.shift)}),
                                     Constant(node.scale)}),
                        Constant(node.offset)});
  }
  std::string Emit(const Graph::Activate& node) {
    return Node(node.activation == Activation::kTanh ? "Tanh" : "Relu", {values_[node.input]});
  }
  std::string Emit(const Graph::WeightedSum& node) {
    std::vector<std::string> terms;
    terms.reserve(node.inputs.size());
    for (size_t k = 0; k < node.inputs.size(); ++k)
      terms.push_back(
          Node("Mul", {values_[node.inputs[k]], Constant(std::array{node.weights[k]})}));
    return Node("Sum", terms);
  }
  // ONNX's own Clip takes one limit for every column.
  std::string Emit(const Graph::Clip& node) {
    return Node("Min",
                {Node("Max", {values_[node.input], Constant(node.low)}), Constant(node.high)});
  }
  std::string Emit(const Graph::ArgMax& node) {
    std::string value = Node("ArgMax", {values_[node.input]});
    onnx::AttributeProto& axis = *graph_.mutable_node()->rbegin()->add_attribute();
    axis.set_name("axis");
    axis.set_type(onnx::AttributeProto::INT);
    axis.set_i(1);
    return value;
  }

  onnx::GraphProto& graph_;
  std::vector<std::string> values_{"observation"};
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
  using Options = NoOptions;

  Onnx(Options& /*options*/, const Context& /*context*/) {}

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
    onnx::GraphProto& graph = *model.mutable_graph();
    graph.set_name("policy");
    Builder(graph).Build(deployment.policy.ToGraph());
    graph.mutable_node()->rbegin()->set_output(0, "action");
    Declare(*graph.add_input(), "observation", onnx::TensorProto::FLOAT, spaces.observation.size(),
            deployment.observation_names);
    Declare(*graph.add_output(), "action",
            spaces.action.discrete ? onnx::TensorProto::INT64 : onnx::TensorProto::FLOAT,
            spaces.action.size(), deployment.action_names);
    onnx::checker::check_model(model, /*full_check=*/true);
    return model.SerializeAsString();
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Onnx, "onnx", "An ONNX model with a free batch dimension.")
