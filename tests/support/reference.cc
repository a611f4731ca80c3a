#include "tests/support/reference.h"

#include <cmath>

namespace myna::testing {
namespace {

using Vector = Eigen::ArrayXd;

template <class T>
Vector Wide(const std::vector<T>& values) {
  return Column<const T>(values.data(), std::ssize(values)).template cast<double>();
}

struct Step {
  const std::vector<Vector>& values;

  Vector operator()(const Graph::Affine& n) const {
    Vector y = Wide(n.bias);
    for (Eigen::Index i = 0; i < n.weights.rows(); ++i)
      y += values[n.input][i] * n.weights[i].cast<double>().array();
    return y;
  }
  Vector operator()(const Graph::Rescale& n) const {
    return (values[n.input] - Wide(n.shift)) * Wide(n.scale) + Wide(n.offset);
  }
  Vector operator()(const Graph::Activate& n) const {
    return values[n.input].unaryExpr([&](double x) {
      return n.activation == Activation::kTanh ? std::tanh(x) : std::max(x, 0.0);
    });
  }
  Vector operator()(const Graph::WeightedSum& n) const {
    Vector y = 0 * values[n.inputs[0]];
    for (size_t k = 0; k < n.inputs.size(); ++k) y += n.weights[k] * values[n.inputs[k]];
    return y;
  }
  Vector operator()(const Graph::ArgMax& n) const {
    Eigen::Index best = 0;
    values[n.input].maxCoeff(&best);
    return Vector::Constant(1, static_cast<double>(best));
  }
  Vector operator()(const Graph::Clip& n) const {
    return values[n.input].max(View(n.low).array()).min(View(n.high).array());
  }
};

}  // namespace

Table<> Interpret(const Graph& graph, const Table<>& inputs) {
  Table<> outputs;
  for (Eigen::Index i = 0; i < inputs.rows(); ++i) {
    std::vector<Vector> values{inputs[i]};
    for (const Graph::Node& node : graph.nodes) values.push_back(std::visit(Step{values}, node));
    if (i == 0) outputs = {0, values.back().size()};
    outputs.Append(View(values.back()));
  }
  return outputs;
}

double SquaredError::Evaluate(Tile& tile) const {
  for (int i = 0; i < std::ssize(tile.rows); ++i) {
    tile.gradients[i] = tile.outputs[i] - targets_[tile.rows[i]].cast<float>();
  }
  return tile.gradients.squaredNorm() / 2;
}

double SquaredError::Of(const Table<>& outputs, std::span<const int> rows) const {
  double sum = 0;
  for (const int row : rows) sum += (outputs[row] - targets_[row]).squaredNorm() / 2;
  return sum;
}

Table<float> Narrowed(const Table<>& table) { return Table<float>(table.view()); }

double GradientError(const std::function<double(std::span<const float>)>& f, std::vector<float> at,
                     std::span<const float> gradient, float step) {
  constexpr size_t kMost = 64;
  const size_t count = std::min(at.size(), kMost);
  double error = 0;
  double size = 0;
  for (size_t n = 0; n < count; ++n) {
    const size_t i = count == 1 ? 0 : n * (at.size() - 1) / (count - 1);
    const float centre = at[i];
    const float high = at[i] = centre + step;
    const double above = f(at);
    const float low = at[i] = centre - step;
    const double slope = (above - f(at)) / (static_cast<double>(high) - low);
    at[i] = centre;
    error += std::pow(gradient[i] - slope, 2);
    size += slope * slope;
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

}  // namespace myna::testing
