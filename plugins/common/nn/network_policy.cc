#include "plugins/common/nn/network_policy.h"

#include <algorithm>
#include <utility>

#include "core/formatted.h"
#include "core/memory.h"
#include "core/preparation.h"
#include "plugins/common/nn/column_scales.h"
#include "plugins/common/nn/network_graph.h"
#include "plugins/common/nn/random_layers.h"
#include "plugins/common/stability/closed_loop.h"

namespace myna::nn {
namespace {

// An error at the equilibrium matters where the expert's loop spends its time there. Where that
// loop only creeps toward it, pinning the action measures worse.
void PinAtExpertsRest(NetworkPolicyOptions& options, const Context& context) {
  if (context.expert == nullptr || dynamic_cast<const Preparation*>(context.expert) != nullptr ||
      !Model::Fits(context))
    return;
  const Model model(context, "");
  const ClosedLoop loop(model, {.expert = context.expert});
  if (!loop.Attracts()) return;
  const Model::Labelled rest =
      model.Label(loop.driver(), Table<>(loop.equilibrium().transpose()).view());
  if (rest.observations.view().isZero(0) && rest.actions.view().isZero(0)) {
    options.zero_at_origin = true;
    return;
  }
  options.rest_observation.emplace(rest.observations.values().begin(),
                                   rest.observations.values().end());
  options.rest_action.emplace(rest.actions.values().begin(), rest.actions.values().end());
}

// Returns whether the action is pinned anywhere.
bool ResolvePin(NetworkPolicyOptions& options, const Context& context) {
  const Spaces& spaces = context.RequireSpaces();
  const bool given = options.rest_observation || options.rest_action;
  if (spaces.action.discrete && (given || options.zero_at_origin.value_or(false))) {
    throw InputError(
        Formatted("policy.{} needs real-valued actions, but the system's are discrete.",
                  given ? "rest_action" : "zero_at_origin"));
  }
  if (given && (!options.rest_observation || !options.rest_action ||
                options.zero_at_origin.value_or(false) ||
                std::ssize(*options.rest_observation) != spaces.observation.size() ||
                std::ssize(*options.rest_action) != spaces.action.size())) {
    throw InputError(
        Formatted("policy.rest_observation and policy.rest_action go together, with {} and {} "
                  "numbers, in place of "
                  "policy.zero_at_origin.",
                  spaces.observation.size(), spaces.action.size()));
  }
  if (!given && !options.zero_at_origin && !spaces.action.discrete)
    PinAtExpertsRest(options, context);
  options.zero_at_origin = options.zero_at_origin.value_or(false);
  return *options.zero_at_origin || options.rest_action;
}

Shape CheckedShape(const NetworkPolicy::Layers& layers, NetworkPolicyOptions& options,
                   const Context& context) {
  const Spaces& spaces = context.RequireSpaces();
  const bool pinned = ResolvePin(options, context);
  options.output_gain = options.output_gain.value_or(spaces.action.discrete ? 0.01 : 1);
  Shape shape{.widths = Widths(spaces.observation.size(), layers.hidden, spaces.action.outputs()),
              .activation = layers.activation,
              .bias = options.bias,
              .anchored = options.bias && pinned,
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
  schema.Add(
      "rest_observation", rest_observation,
      "Pin the action at this observation instead. By default, where that loop rests if it is "
      "not at zero.");
  schema.Add("rest_action", rest_action, "The action there.");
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
  if (options.rest_action)
    Adopt({.observation = *options.rest_observation, .action = *options.rest_action});
  Initialize(network_, Random(context.seed, "policy"), *options.output_gain);
  if (!layers.frozen_gain) return;
  const std::vector<float> last = NetworkPolicy::parameters();
  DrawLayers(network_, Random(context.seed, "features"), *layers.frozen_gain);
  NetworkPolicy::SetParameters(last);
}

void NetworkPolicy::Adopt(Origin origin) {
  if (spaces().action.discrete) origin.action = {0};
  shifted_ = !View(origin.observation).isZero(0) || !View(origin.action).isZero(0);
  set_origin(std::move(origin));
}

void NetworkPolicy::Evaluate(MatrixView observations, MatrixSpan actions) const {
  if (!shifted_) {
    network_.Forward(observations, actions);
    return;
  }
  network_.Forward(Table<>(observations.rowwise() - View(origin().observation).transpose()).view(),
                   actions);
  if (!spaces().action.discrete) actions.rowwise() += View(origin().action).transpose();
}

int NetworkPolicy::Describe(Graph& graph) const {
  const Normalizer& normalizer = network_.normalizer();
  Graph::Rescale in{.input = Graph::kObservation,
                    .shift = origin().observation,
                    .scale = {},
                    .offset = std::vector(normalizer.input_mean.size(), 0.0)};
  for (size_t j = 0; j < in.shift.size(); ++j) {
    in.shift[j] += normalizer.input_mean[j];
    in.scale.push_back(1.0 / normalizer.input_scale[j]);
  }
  Graph::Rescale out{.input = DescribeLayers(network_, graph.Add(std::move(in)), graph),
                     .shift = std::vector(normalizer.output_mean.size(), 0.0),
                     .scale = {normalizer.output_scale.begin(), normalizer.output_scale.end()},
                     .offset = {normalizer.output_mean.begin(), normalizer.output_mean.end()}};
  for (size_t j = 0; j < origin().action.size(); ++j) out.offset[j] += origin().action[j];
  return graph.Add(std::move(out));
}

std::vector<float> NetworkPolicy::action_spreads() const {
  return calibrated_ ? network_.normalizer().output_scale : std::vector<float>();
}

// Without biases, or with a pin, the origin is part of what the policy computes.
void NetworkPolicy::OfferOrigin(const Origin& origin) {
  if (!calibrated_ && network_.shape().bias && !network_.shape().anchored) Adopt(origin);
}

void NetworkPolicy::Calibrate(Rows<const float> observations, Rows<const float> actions) {
  if (std::exchange(calibrated_, true)) return;
  const Shape& shape = network_.shape();
  const bool centre = shape.bias;  // A mean would act as a bias.
  const bool paired = observations.rows() == actions.rows();
  const Rows<const float> none(nullptr, 0, 0);
  Normalizer normalizer = network_.normalizer();
  std::vector<float> all = network_.parameters();

  // No data will ever correct the first weights of a constant column, so they start at zero.
  const ColumnScales in =
      MeasureColumns({observations, origin().observation}, centre, paired ? actions : none);
  normalizer.input_mean = in.mean;
  normalizer.input_scale = in.scale;
  for (int j = 0; j < shape.widths.front(); ++j) {
    if (in.constant[j] && !shape.frozen) shape.Weights(0, all).row(j).setZero();
  }
  if (!spaces().action.discrete) {
    const ColumnScales out =
        MeasureColumns({actions, origin().action}, centre, paired ? observations : none);
    normalizer.output_mean = out.mean;
    normalizer.output_scale = out.scale;
    for (int j = 0; j < shape.widths.back(); ++j) {
      if (out.constant[j]) shape.Weights(shape.layers() - 1, all).col(j).setZero();
    }
  }
  network_.SetParameters(all);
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
  nn::Save(network_, out, origin());
  out.Put("deviations", deviations_);
  out.PutInteger("calibrated", calibrated_ ? 1 : 0);
}

void NetworkPolicy::Load(const Archive& in) {
  Adopt(nn::Load(in, network_));
  in.Get("deviations", deviations_);
  calibrated_ = in.GetInteger("calibrated") != 0;
}

}  // namespace myna::nn
