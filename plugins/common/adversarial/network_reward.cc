#include "plugins/common/adversarial/network_reward.h"

#include <algorithm>
#include <numeric>

#include "core/formatted.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "plugins/common/nn/rough_network.h"

namespace myna {
namespace {

nn::Shape CheckedShape(int inputs, const std::vector<int>& hidden, const Context& context) {
  if (hidden.empty()) throw InputError(Formatted("{} needs at least one layer.", context.label));
  const nn::Shape shape{.widths = nn::Widths(inputs, hidden, 1), .activation = Activation::kRelu};
  RequireMemory(TrainingBytes(shape), Formatted("The hidden layers of {}", context.label));
  return shape;
}

}  // namespace

void NetworkReward::Options::Declare(Schema& schema) {
  schema.Add("hidden", hidden, "Width of each ReLU layer.").AtLeast(1);
  schema
      .Add("batch_size", batch_size,
           "The expert's samples in a step, and as many of the learner's.")
      .AtLeast(1)
      .AtMost(1e6);
  schema.Add("learning_rate", learning_rate, "Adam's step size.").Above(0);
  schema.Add("fit_steps", fit_steps, "Steps in which a metric fits the network afresh.").AtLeast(1);
  Encoder::Options::Declare(schema);
}

NetworkReward::NetworkReward(Options& options, const Context& context)
    : options_(options),
      random_(context.seed, "reward"),
      encoder_(options, context),
      network_(CheckedShape(encoder_.size(), options.hidden, context)),
      adam_(network_.parameters().size(), /*beta1=*/0.5) {}

void NetworkReward::Restart() {
  adam_.Reset();
  steps_ = 0;
  Initialize(random_.For(-1));
}

void NetworkReward::Prepare(const Visits& expert) {
  expert_ = encoder_.Fit(expert, random_.For(-2));
  expert_absorbed_ = expert.absorbed;
}

std::pair<double, std::vector<float>> NetworkReward::Gradient(const Table<float>& favoured,
                                                              const Table<float>& other,
                                                              const Duel& loss) {
  const int half = options_.batch_size;
  Table<float> batch(2 * half, other.columns());
  Random random = random_.For(steps_++);
  for (int i = 0; i < half; ++i) {
    batch[i] = other[random.Below(static_cast<int>(other.rows()))];
    batch[half + i] = favoured[random.Below(static_cast<int>(favoured.rows()))];
  }
  std::vector<int> rows(batch.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<float> gradient(network_.parameters().size());
  const double value = network_.Gradient(
      {.observations = batch.view(), .rows = rows, .precision = options_.precision}, loss,
      gradient);
  return {value, std::move(gradient)};
}

std::vector<float> NetworkReward::Stepped(std::span<const float> gradient, double rate) {
  std::vector<float> parameters = network_.parameters();
  adam_.Step(gradient, rate, parameters);
  nn::RequireFinite(parameters, "the reward's learning_rate");
  return parameters;
}

std::vector<double> NetworkReward::Outputs(Rows<const float> inputs) const {
  constexpr Eigen::Index kBlock = 256;
  const nn::RoughNetwork rough(network_, options_.precision);
  Table<float> outputs(inputs.rows(), 1);
  ParallelFor(static_cast<int>((inputs.rows() + kBlock - 1) / kBlock), [&](int b) {
    const Eigen::Index count = std::min(kBlock, inputs.rows() - (b * kBlock));
    rough.Forward(inputs.middleRows(b * kBlock, count),
                  outputs.span().middleRows(b * kBlock, count));
  });
  return {outputs.values().begin(), outputs.values().end()};
}

double NetworkReward::Distance(const Visits& a, const Visits& b) {
  constexpr double kFitRate = 3e-3;
  const Table<float> favoured = encoder_.Encode(a);
  const Table<float> other = encoder_.Encode(b);
  Restart();
  for (int k = 0; k < options_.fit_steps; ++k)
    Fit(favoured, other, nn::CosineDecay(kFitRate, k, options_.fit_steps));
  const auto mean = [&](const Table<float>& inputs) {
    return View(Outputs(inputs.view()))
        .unaryExpr([&](double output) { return Squash(output); })
        .mean();
  };
  return std::abs(mean(favoured) - mean(other));  // The class holds −r with each r.
}

void NetworkReward::Save(Archive out) const {
  nn::Save(network_, out);
  adam_.Save(out.Scope("adam"));
  out.PutInteger("steps", steps_);
}

void NetworkReward::Load(const Archive& in) {
  nn::Load(in, network_);
  adam_.Load(in.Scope("adam"));
  steps_ = in.GetInteger("steps");
}

}  // namespace myna
