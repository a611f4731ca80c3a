#include "plugins/common/nn/network_policy.h"

#include <algorithm>
#include <utility>

#include "core/formatted.h"
#include "core/memory.h"
#include "core/preparation.h"
#include "plugins/common/control/model.h"
#include "plugins/common/nn/network_graph.h"
#include "plugins/common/nn/random_layers.h"

namespace myna::nn {
namespace {

// An error at the origin matters where the expert's loop spends its time there. Where that loop
// only creeps toward it, pinning the action measures worse.
bool SettlesAtOrigin(const Context& context) {
  constexpr int kSteps = 300;
  if (context.expert == nullptr || dynamic_cast<const Preparation*>(context.expert) != nullptr ||
      !Model::Fits(context))
    return false;
  const Model model(context, "");
  if (!model.RestsAtOrigin(*context.expert)) return false;
  Table<> x(1e-4 * View(model.StartSizes()).transpose());
  const double half = x.view().norm() / 2;
  for (int t = 0; t < kSteps; ++t) x = model.Next({.expert = context.expert}, x.view());
  return x.view().norm() < half;
}

Shape CheckedShape(const NetworkPolicy::Layers& layers, NetworkPolicyOptions& options,
                   const Context& context) {
  const Spaces& spaces = context.RequireSpaces();
  if (spaces.action.discrete && options.zero_at_origin.value_or(false)) {
    throw InputError(
        "policy.zero_at_origin needs real-valued actions, but the system's are discrete.");
  }
  options.output_gain = options.output_gain.value_or(spaces.action.discrete ? 0.01 : 1);
  if (!options.zero_at_origin)
    options.zero_at_origin = !spaces.action.discrete && SettlesAtOrigin(context);
  Shape shape{.widths = Widths(spaces.observation.size(), layers.hidden, spaces.action.outputs()),
              .activation = layers.activation,
              .bias = options.bias,
              .anchored = options.bias && *options.zero_at_origin,
              .frozen = layers.frozen_gain.has_value()};
  RequireMemory(TrainingBytes(shape),
                Formatted("{} with {} parameters (from policy.hidden and the system's sizes)",
                          context.label, shape.Start(shape.layers())));
  return shape;
}

}  // namespace

void NetworkPolicyOptions::Declare(Schema& schema) {
  schema
      .Add("output_gain", output_gain,
           "Scales the last layer's first weights. By default 1, or 0.01 for discrete actions, so "
           "that they start equally likely.")
      .AtLeast(0);
  schema.Add("zero_at_origin", zero_at_origin,
             "Subtract the action at a zero observation, so that it is exactly zero. By default, "
             "where the expert's loop converges exponentially to rest there.");
  schema.Add("bias", bias,
             "Give each layer a bias. Without them, a zero observation gives a zero action.");
  schema.Add(
      "normalize", normalize,
      "Standardise observations and actions by the first data that the policy is fitted to.");
}

NetworkPolicy::NetworkPolicy(const Layers& layers, NetworkPolicyOptions& options,
                             const Context& context)
    : Policy(context.RequireSpaces()),
      network_(CheckedShape(layers, options, context)),
      frozen_(layers.frozen_gain ? network_.shape().Start(network_.shape().layers() - 1) : 0),
      deviations_(spaces().action.discrete ? 0 : spaces().action.size()),
      calibrated_(!options.normalize) {
  Initialize(network_, Random(context.seed, "policy"), *options.output_gain);
  if (!layers.frozen_gain) return;
  const std::vector<float> last = NetworkPolicy::parameters();
  DrawLayers(network_, Random(context.seed, "features"), *layers.frozen_gain);
  NetworkPolicy::SetParameters(last);
}

void NetworkPolicy::Evaluate(MatrixView observations, MatrixSpan actions) const {
  network_.Forward(observations, actions);
}

int NetworkPolicy::Describe(Graph& graph) const {
  const Normalizer& normalizer = network_.normalizer();
  const auto wide = [](const std::vector<float>& v) {
    return std::vector<double>(v.begin(), v.end());
  };
  std::vector<double> inverse = wide(normalizer.input_scale);
  for (double& scale : inverse) scale = 1 / scale;
  const int value = graph.Add(Graph::Rescale{.input = Graph::kObservation,
                                             .shift = wide(normalizer.input_mean),
                                             .scale = inverse,
                                             .offset = std::vector(inverse.size(), 0.0)});
  return graph.Add(Graph::Rescale{.input = DescribeLayers(network_, value, graph),
                                  .shift = std::vector(normalizer.output_mean.size(), 0.0),
                                  .scale = wide(normalizer.output_scale),
                                  .offset = wide(normalizer.output_mean)});
}

void NetworkPolicy::Calibrate(Rows<const float> observations, Rows<const float> actions) {
  if (std::exchange(calibrated_, true)) return;
  Normalizer normalizer = network_.normalizer();
  // A mean would act as a bias.
  const bool centre = network_.shape().bias;
  MeasureColumns(observations, centre, normalizer.input_mean, normalizer.input_scale);
  if (!spaces().action.discrete)
    MeasureColumns(actions, centre, normalizer.output_mean, normalizer.output_scale);
  network_.SetNormalizer(std::move(normalizer));
}

std::vector<float> NetworkPolicy::parameters() const {
  const auto own = std::span(network_.parameters()).subspan(frozen_);
  return {own.begin(), own.end()};
}

void NetworkPolicy::SetParameters(std::span<const float> parameters) {
  network_.SetParameters(parameters);
}

double NetworkPolicy::Gradient(const Minibatch& batch, const Loss& loss,
                               std::span<float> gradient) {
  return network_.Gradient(batch, loss, gradient);
}

void NetworkPolicy::Save(Archive out) const {
  nn::Save(network_, out);
  out.Put("deviations", deviations_);
  out.PutInteger("calibrated", calibrated_ ? 1 : 0);
}

void NetworkPolicy::Load(const Archive& in) {
  nn::Load(in, network_);
  in.Get("deviations", deviations_);
  calibrated_ = in.GetInteger("calibrated") != 0;
}

}  // namespace myna::nn
