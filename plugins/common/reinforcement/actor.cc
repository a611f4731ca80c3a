#include "plugins/common/reinforcement/actor.h"
#include "core/limited.h"
#include "plugins/common/nn/column_scales.h"
#include "plugins/common/nn/softmax.h"

#include <algorithm>
#include <cmath>

namespace myna {

Actor::Actor(const Context& context)
    : policy_(context.RequirePolicy()),
      trainable_(context.Require<Trainable>(policy_, "Choose another policy.")),
      head_(policy_.spaces().action.discrete
                ? nullptr
                : &context.Require<GaussianHead>(policy_, "Choose another policy.")) {}

Table<> ActionRange(const Space& space) {
  Table<> ends(2, space.size());
  for (int j = 0; j < space.size(); ++j) {
    if (IsLimited(space, j)) {
      ends.span().col(j) << space.low[j], space.high[j];
    } else {
      const double middle = std::clamp(0.0, space.low[j] + 1, space.high[j] - 1);
      ends.span().col(j) << middle - 1, middle + 1;
    }
  }
  return ends;
}

std::vector<double> RangeOrigin(const Space& space) {
  const Table<> middle(ActionRange(space).view().colwise().mean());
  return {middle.values().begin(), middle.values().end()};
}

void Actor::Spread(double deviation) {
  if (head_ == nullptr) return;
  const Space& space = policy_.spaces().action;
  const std::vector<float> spreads = head_->action_spreads();
  std::vector<float> deviations(policy_.deviations().begin(), policy_.deviations().end());
  for (int j = 0; j < space.size(); ++j) {
    const double unlimited = spreads.empty() ? 1 : spreads[j];
    const double unit = IsLimited(space, j) ? (space.high[j] - space.low[j]) / 2 : unlimited;
    if (deviations[j] == 0) deviations[j] = static_cast<float>(deviation * unit);
  }
  head_->SetDeviations(deviations);
}

void Actor::Calibrate(MatrixView observations) {
  const Table<> range = ActionRange(policy_.spaces().action);
  trainable_.OfferOrigin({.observation = nn::ChooseOrigin(observations),
                          .action = RangeOrigin(policy_.spaces().action)});
  trainable_.Calibrate(Narrow(observations, policy_.origin().observation).view(),
                       Narrow(range.view(), policy_.origin().action).view());
}

std::span<float> Actor::Read() {
  parameters_ = trainable_.parameters();
  for (const float deviation : policy_.deviations()) parameters_.push_back(std::log(deviation));
  gradient_.resize(parameters_.size());
  return parameters_;
}

void Actor::Write() {
  const size_t count = trainable_.parameter_count();
  trainable_.SetParameters(std::span(parameters_).first(count));
  if (head_ == nullptr) return;
  std::vector<float> deviations;
  for (const float value : std::span(parameters_).subspan(count))
    deviations.push_back(std::exp(value));
  head_->SetDeviations(std::move(deviations));
}

ClippedSurrogate Actor::Surrogate(const Experience& experience, VectorView advantages, double clip,
                                  double entropy) const {
  return {experience,
          {advantages.begin(), advantages.end()},
          std::span(parameters_).subspan(trainable_.parameter_count()),
          clip,
          entropy};
}

std::span<float> Actor::Gradient(const Minibatch& batch, const ClippedSurrogate& loss) {
  const size_t count = trainable_.parameter_count();
  trainable_.Gradient(batch, loss, std::span(gradient_).first(count));
  std::ranges::fill(std::span(gradient_).subspan(count), 0.0F);
  loss.AddDeviationGradient(batch.rows, std::span(gradient_).subspan(count));
  return gradient_;
}

double Actor::Divergence(const Experience& experience, std::span<const float> deviations) const {
  // Adjacent rows are much alike, so every few tell as much as all.
  const Eigen::Index spacing = std::max(experience.size() / 2048, 1);
  const Eigen::Index rows = experience.size() / spacing;
  const auto spaced = [&](const Table<float>& table) {
    return Rows<const float>(table.values().data(), rows, table.columns(),
                             spacing * table.columns());
  };
  const Rows<const float> before = spaced(experience.outputs);
  const Table<float> now = policy_.EvaluateFloats(spaced(experience.observations));
  double sum = 0;
  for (int j = 0; j < std::ssize(deviations); ++j) {
    const double variance = std::pow(policy_.deviations()[j], 2);
    const double ratio = deviations[j] * deviations[j] / variance;
    const double shift = (now.view().col(j) - before.col(j)).squaredNorm();
    sum += ((shift / variance) + (static_cast<double>(rows) * (ratio - 1 - std::log(ratio)))) / 2;
  }
  Table<float> p(1, now.columns());
  for (int row = 0; head_ == nullptr && row < rows; ++row) {
    sum += nn::Softmax(now[row], p[0]);
    sum -= nn::Softmax(before[row], p[0]);
    sum += p[0].dot(before[row] - now[row]);
  }
  return sum / static_cast<double>(rows);
}

}  // namespace myna
