#include "plugins/common/adversarial/feature_reward.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/formatted.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "plugins/common/nn/buffer.h"

namespace myna {
namespace {

constexpr int kBlockRows = 256;

nn::Shape CheckedShape(int inputs, std::vector<int> widths, const Context& context) {
  if (widths.empty()) throw InputError(Formatted("{} needs at least one layer.", context.label));
  widths.insert(widths.begin(), inputs);
  nn::Shape shape{.widths = widths, .activation = Activation::kRelu};
  const double features = widths.back();
  RequireMemory(TrainingBytes(shape) + (features * ((sizeof(float) * Encoder::kExpertRows) +
                                                    (4 * sizeof(double) * features))),
                Formatted("{} with {} features", context.label, widths.back()));
  return shape;
}

int Blocks(Eigen::Index rows) { return static_cast<int>((rows + kBlockRows - 1) / kBlockRows); }

Eigen::MatrixXd Covariance(const Table<float>& features, VectorView mean) {
  const int size = static_cast<int>(features.columns());
  nn::Scratch scratch((size + kBlockRows) * nn::Stride(size));
  const nn::Block sum = scratch.Take(size, size);
  nn::Block block = scratch.Take(kBlockRows, size);
  std::fill_n(block.data, kBlockRows * block.stride, 0.0F);
  for (Eigen::Index first = 0; first < features.rows(); first += kBlockRows) {
    block.rows = static_cast<int>(std::min<Eigen::Index>(kBlockRows, features.rows() - first));
    for (int i = 0; i < block.rows; ++i)
      Column<float>(block[i], size) = features[first + i] - mean.cast<float>();
    nn::BestKernels().multiply({.a = block.data,
                                .a_row = 1,
                                .a_step = block.stride,
                                .b = block,
                                .start = first == 0 ? nullptr : sum.data,
                                .start_stride = sum.stride,
                                .c = sum});
  }
  return Rows<float>(sum.data, size, size, sum.stride).cast<double>() / features.rows();
}

}  // namespace

FeatureReward::FeatureReward(Options& options, const std::vector<int>& widths,
                             const Context& context)
    : precision_(options.precision),
      ridge_(options.ridge),
      random_(context.seed, "expert rows"),
      encoder_(options, context),
      network_(CheckedShape(encoder_.size(), widths, context)),
      head_(widths.back()),
      features_(0, widths.back()) {}

std::vector<double> FeatureReward::Compute(const Table<float>& inputs, bool keep) {
  const Eigen::Index size = features_.columns();
  if (keep) features_.Resize(inputs.rows());
  Table<float> sums(Blocks(inputs.rows()), size);
  ParallelFor(Blocks(inputs.rows()), [&](int b) {
    const Eigen::Index first = Eigen::Index{b} * kBlockRows;
    const Eigen::Index count = std::min<Eigen::Index>(kBlockRows, inputs.rows() - first);
    Table<float> own(keep ? 0 : count, size);
    const std::span<float> values =
        keep ? features_.values().subspan(first * size, count * size) : own.values();
    const Rows<float> block(values.data(), count, size);
    rough_.value().Forward(inputs.view().middleRows(first, count), block);
    Activate(values);
    for (Eigen::Index i = 0; i < count; ++i) sums[b] += block[i];
  });
  const Table<> mean(sums.view().cast<double>().colwise().sum() / inputs.rows());
  return {mean.values().begin(), mean.values().end()};
}

void FeatureReward::Prepare(const Visits& expert) {
  rough_.emplace(network_, precision_);
  expert_absorbed_ = expert.absorbed;
  centre_ = Compute(encoder_.Fit(expert, random_), /*keep=*/true);
  const double bound = (features_.view().rowwise() - View(centre_).transpose().cast<float>().eval())
                           .rowwise()
                           .norm()
                           .maxCoeff();
  capacity_ = {
      .bound = bound, .parameters = static_cast<double>(centre_.size()), .sensitivity = 2 * bound};

  Eigen::MatrixXd covariance = Covariance(features_, View(centre_));
  const auto size = covariance.rows();
  if (covariance.trace() == 0) covariance.setIdentity();  // The expert never moves.
  const double ridge = ridge_ * covariance.trace();
  covariance.diagonal().array() += ridge;
  // Any A with AᵀA = covariance⁻¹ gives the same rewards, and the inverse Cholesky factor is
  // cheapest.
  const Eigen::MatrixXd a = covariance.llt().matrixL().solve(Eigen::MatrixXd::Identity(size, size));
  whitening_ = Table<>(a / std::sqrt(static_cast<double>(size) - (ridge * a.squaredNorm())));
}

Payoff FeatureReward::Pay(const LinearHead& head) const {
  const Eigen::VectorXf weights = (whitening_.view().transpose() * head.weights()).cast<float>();
  const double offset = View(centre_).dot(weights.cast<double>());
  Payoff payoff{.rewards = {}, .absorbing = head.absorbing()};
  for (Eigen::Index i = 0; i < features_.rows(); ++i)
    payoff.rewards.push_back(features_[i].dot(weights) - offset);
  return payoff;
}

Reward::Response FeatureReward::Ascend(const Visits& learner, const Ascent& ascent) {
  const std::vector<double> mean = Compute(encoder_.Encode(learner), /*keep=*/true);
  const Eigen::VectorXd gap = whitening_.view() * (View(centre_) - View(mean));
  Response response = head_.Ascend(View(gap), expert_absorbed_, learner.absorbed, ascent);
  response.rewards = Pay(head_).rewards;
  return response;
}

Payoff FeatureReward::BestResponse(const Ascent& ascent) const {
  LinearHead best = head_;
  best.Climb({.steps = 0, .kappa = ascent.kappa, .mu = ascent.mu});
  return Pay(best);
}

double FeatureReward::Distance(const Visits& a, const Visits& b) {
  return (View(Compute(encoder_.Encode(a), /*keep=*/false)) -
          View(Compute(encoder_.Encode(b), /*keep=*/false)))
      .norm();
}

}  // namespace myna
