#include "plugins/common/nn/network_policy.h"

#include <cmath>
#include <format>
#include <limits>
#include <utility>

#include "core/memory.h"
#include "plugins/common/control/model.h"

namespace myna::nn {
namespace {

// An error at the origin matters where the expert's loop spends its time there. Where that loop
// only creeps toward it, pinning the action measures worse.
bool SettlesAtOrigin(const Context& context) {
  constexpr int kSteps = 300;
  if (context.expert == nullptr || !Model::Fits(context)) return false;
  const Model model(context, "");
  if (!model.RestsAtOrigin(*context.expert)) return false;
  Table<> x(1e-4 * View(model.StartSizes()).transpose());
  const double half = x.view().norm() / 2;
  for (int t = 0; t < kSteps; ++t) x = model.Next({.expert = context.expert}, x.view());
  return x.view().norm() < half;
}

Shape CheckedShape(const std::vector<int>& hidden, Activation activation,
                   NetworkPolicyOptions& options, const Context& context) {
  const Spaces& spaces = context.RequireSpaces();
  if (spaces.action.discrete) {
    throw MismatchError(
        std::format("{} needs real-valued actions, but the system's are discrete.", context.label));
  }
  if (!options.zero_at_origin) options.zero_at_origin = SettlesAtOrigin(context);
  Shape shape{.widths = {spaces.observation.size()},
              .activation = activation,
              .bias = options.bias,
              .anchored = options.bias && *options.zero_at_origin};
  shape.widths.insert(shape.widths.end(), hidden.begin(), hidden.end());
  shape.widths.push_back(spaces.action.size());
  RequireMemory(TrainingBytes(shape),
                std::format("{} with {} parameters (from policy.hidden and the system's sizes)",
                            context.label, shape.Start(shape.layers())));
  return shape;
}

// Sets each column's mean, if `centre`, and its spread about that. The spread is (E x⁴ / 3)^¼,
// which for normal data is the deviation. A regulator's states crowd near the goal, so their
// deviation is tiny, and dividing by it would push the start of every episode into saturation.
void Measure(Rows<const float> rows, bool centre, std::vector<float>& mean,
             std::vector<float>& scale) {
  const auto count = static_cast<double>(rows.rows());
  Eigen::RowVectorXd middle = Eigen::RowVectorXd::Zero(rows.cols());
  Eigen::RowVectorXd fourths = middle;
  for (Eigen::Index i = 0; centre && i < rows.rows(); ++i) middle += rows.row(i).cast<double>();
  middle /= count;
  for (Eigen::Index i = 0; i < rows.rows(); ++i)
    fourths += (rows.row(i).cast<double>() - middle).cwiseAbs2().cwiseAbs2();
  for (Eigen::Index j = 0; j < rows.cols(); ++j) {
    const double spread = std::sqrt(std::sqrt(fourths[j] / (3 * count)));
    // Dividing a constant column by its rounding noise would make any other value of it huge.
    const double noise = (std::numeric_limits<float>::epsilon() * std::abs(middle[j])) + 1e-30;
    mean[j] = static_cast<float>(middle[j]);
    scale[j] = spread > noise ? static_cast<float>(spread) : 1.0F;
  }
}

// Calls `visit(name, values, shape)` for each tensor of the saved form.
template <class Visitor>
void ForEachTensor(const Network& network, std::span<float> parameters, Normalizer& normalizer,
                   const Visitor& visit) {
  const auto vector = [&](const std::string& name, std::span<float> values) {
    if (!values.empty()) visit(name, values, {std::ssize(values)});
  };
  for (int l = 0; l < network.shape().layers(); ++l) {
    Rows<float> weights = network.shape().Weights(l, parameters);
    visit(std::format("layers.{}.weights", l), std::span(weights.data(), weights.size()),
          {weights.rows(), weights.cols()});
    vector(std::format("layers.{}.bias", l), network.shape().Bias(l, parameters));
  }
  vector("input_mean", normalizer.input_mean);
  vector("input_scale", normalizer.input_scale);
  vector("output_mean", normalizer.output_mean);
  vector("output_scale", normalizer.output_scale);
}

}  // namespace

void NetworkPolicyOptions::Declare(Schema& schema) {
  schema.Add("zero_at_origin", zero_at_origin,
             "Subtract the action at a zero observation, so that it is exactly zero. By default, "
             "where the expert's loop converges exponentially to rest there.");
  schema.Add("bias", bias,
             "Give each layer a bias. Without them, a zero observation gives a zero action.");
  schema.Add(
      "normalize", normalize,
      "Standardise observations and actions by the first data that the policy is fitted to.");
}

NetworkPolicy::NetworkPolicy(const std::vector<int>& hidden, Activation activation,
                             NetworkPolicyOptions& options, const Context& context)
    : Policy(context.RequireSpaces()),
      network_(CheckedShape(hidden, activation, options, context)),
      calibrated_(!options.normalize) {
  Initialize(network_, Random(context.seed, "policy"));
}

void NetworkPolicy::Evaluate(MatrixView observations, MatrixSpan actions) const {
  network_.Forward(observations, actions);
}

int NetworkPolicy::Describe(Graph& graph) const {
  const Normalizer& normalizer = network_.normalizer();
  std::vector<float> inverse = normalizer.input_scale;
  for (float& scale : inverse) scale = 1 / scale;
  int value = graph.Add(Graph::Rescale{.input = Graph::kObservation,
                                       .shift = normalizer.input_mean,
                                       .scale = inverse,
                                       .offset = std::vector(inverse.size(), 0.0F)});
  std::vector<float> flat = parameters();
  for (int l = 0; l < network_.shape().layers(); ++l) {
    if (l > 0)
      value = graph.Add(Graph::Activate{.input = value, .activation = network_.shape().activation});
    const Rows<float> weights = network_.shape().Weights(l, flat);
    Graph::Affine layer{.input = value,
                        .weights = {weights.rows(), weights.cols()},
                        .bias = std::vector(weights.cols(), 0.0F)};
    layer.weights.span() = weights;
    std::ranges::copy(network_.shape().Bias(l, flat), layer.bias.begin());
    value = graph.Add(std::move(layer));
  }
  return graph.Add(Graph::Rescale{.input = value,
                                  .shift = std::vector(normalizer.output_mean.size(), 0.0F),
                                  .scale = normalizer.output_scale,
                                  .offset = normalizer.output_mean});
}

void NetworkPolicy::Calibrate(Rows<const float> observations, Rows<const float> actions) {
  if (std::exchange(calibrated_, true)) return;
  Normalizer normalizer = network_.normalizer();
  // A mean would act as a bias.
  const bool centre = network_.shape().bias;
  Measure(observations, centre, normalizer.input_mean, normalizer.input_scale);
  Measure(actions, centre, normalizer.output_mean, normalizer.output_scale);
  network_.SetNormalizer(std::move(normalizer));
}

void NetworkPolicy::SetParameters(std::span<const float> parameters) {
  network_.SetParameters(parameters);
}

double NetworkPolicy::Gradient(const Minibatch& batch, const Loss& loss,
                               std::span<float> gradient) {
  return network_.Gradient(batch, loss, gradient);
}

void NetworkPolicy::Save(Archive out) const {
  std::vector<float> flat = parameters();
  Normalizer normalizer = network_.normalizer();
  ForEachTensor(network_, flat, normalizer,
                [&](const std::string& name, std::span<float> values,
                    const std::vector<int64_t>& shape) { out.Put<float>(name, values, shape); });
  out.PutInteger("calibrated", calibrated_ ? 1 : 0);
}

void NetworkPolicy::Load(const Archive& in) {
  std::vector<float> flat = parameters();
  Normalizer normalizer = network_.normalizer();
  ForEachTensor(network_, flat, normalizer,
                [&](const std::string& name, std::span<float> values,
                    const std::vector<int64_t>& shape) { in.Get<float>(name, values, shape); });
  network_.SetParameters(flat);
  network_.SetNormalizer(std::move(normalizer));
  calibrated_ = in.GetInteger("calibrated") != 0;
}

}  // namespace myna::nn
