#include "plugins/common/stability/double_policy.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace myna {
namespace {

/// Returns a node's value, from the earlier ones.
struct Evaluator {
  const std::vector<Table<>>& values;

  template <class Change>
  Table<> Changed(int input, const Change& change) const {
    Table<> y = values[input];
    for (Eigen::Index i = 0; i < y.rows(); ++i) {
      for (Eigen::Index j = 0; j < y.columns(); ++j) y[i][j] = change(y[i][j], j);
    }
    return y;
  }

  Table<> operator()(const Graph::Affine& node) const {
    const Table<>& x = values[node.input];
    Table<> y(x.rows(), std::ssize(node.bias));
    for (Eigen::Index i = 0; i < x.rows(); ++i) {
      std::ranges::copy(node.bias, y[i].begin());
      for (Eigen::Index k = 0; k < x.columns(); ++k)
        y[i] += x[i][k] * node.weights[k].cast<double>();
    }
    return y;
  }
  Table<> operator()(const Graph::Rescale& node) const {
    return Changed(node.input, [&](double x, Eigen::Index j) {
      return ((x - node.shift[j]) * node.scale[j]) + node.offset[j];
    });
  }
  Table<> operator()(const Graph::Activate& node) const {
    return Changed(node.input, [&](double x, Eigen::Index /*j*/) {
      return node.activation == Activation::kTanh ? std::tanh(x) : std::max(x, 0.0);
    });
  }
  Table<> operator()(const Graph::WeightedSum& node) const {
    Table<> y(values[node.inputs[0]].rows(), values[node.inputs[0]].columns());
    for (size_t k = 0; k < node.inputs.size(); ++k)
      y.span() += node.weights[k] * values[node.inputs[k]].view();
    return y;
  }
  Table<> operator()(const Graph::Clip& node) const {
    return Changed(node.input, [&](double x, Eigen::Index j) {
      return std::clamp(x, node.low[j], node.high[j]);
    });
  }
  Table<> operator()(const Graph::ArgMax& /*node*/) const {
    throw std::logic_error("Policy::Describe must stop at the logits");
  }
};

}  // namespace

DoublePolicy::DoublePolicy(const Policy& policy)
    : Policy(policy.spaces()), policy_(policy), output_(policy.Describe(graph_)) {}

void DoublePolicy::Evaluate(MatrixView observations, MatrixSpan outputs) const {
  std::vector<Table<>> values{Table<>(observations)};
  for (const Graph::Node& node : graph_.nodes)
    values.push_back(std::visit(Evaluator{values}, node));
  outputs = values[output_].view();
}

}  // namespace myna
