#include "plugins/common/adversarial/feature_reward.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <format>

#include "core/memory.h"
#include "core/parallel.h"
#include "plugins/common/nn/buffer.h"

namespace myna {
namespace {

constexpr int kExpertRows = 16384;
constexpr int kBlockRows = 256;

nn::Shape CheckedShape(int inputs, std::vector<int> widths, const Context& context) {
  if (widths.empty()) throw InputError(std::format("{} needs at least one layer.", context.label));
  widths.insert(widths.begin(), inputs);
  nn::Shape shape{.widths = widths, .activation = Activation::kRelu};
  const double features = widths.back();
  RequireMemory(TrainingBytes(shape) +
                    (features * ((sizeof(float) * kExpertRows) + (4 * sizeof(double) * features))),
                std::format("{} with {} features", context.label, widths.back()));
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

FeatureReward::FeatureReward(const Options& options, const std::vector<int>& widths,
                             const Context& context)
    : ridge_(options.ridge),
      random_(context.seed, "expert rows"),
      encoder_(options, context.RequireSpaces()),
      network_(CheckedShape(encoder_.size(), widths, context)),
      head_(widths.back()),
      features_(0, widths.back()) {}

std::vector<double> FeatureReward::Compute(const Table<float>& inputs) {
  const Eigen::Index size = features_.columns();
  features_.Resize(inputs.rows());
  Table<float> sums(Blocks(inputs.rows()), size);
  ParallelFor(Blocks(inputs.rows()), [&](int b) {
    const Eigen::Index first = Eigen::Index{b} * kBlockRows;
    const Eigen::Index count = std::min<Eigen::Index>(kBlockRows, inputs.rows() - first);
    network_.ForwardFloats(inputs.view().middleRows(first, count),
                           features_.span().middleRows(first, count));
    Activate(features_.values().subspan(first * size, count * size));
    for (Eigen::Index i = first; i < first + count; ++i) sums[b] += features_[i];
  });
  const Table<> mean(sums.view().cast<double>().colwise().sum() / inputs.rows());
  return {mean.values().begin(), mean.values().end()};
}

void FeatureReward::Prepare(const Visits& expert) {
  expert_absorbed_ = expert.absorbed;
  centre_ = Compute(encoder_.Fit(expert, kExpertRows, random_));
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

Reward::Response FeatureReward::Ascend(const Visits& learner, const Ascent& ascent) {
  const std::vector<double> mean = Compute(encoder_.Encode(learner));
  const Eigen::VectorXd gap = whitening_.view() * (View(centre_) - View(mean));
  Response response = head_.Ascend(View(gap), expert_absorbed_, learner.absorbed, ascent);
  const Eigen::VectorXf weights = (whitening_.view().transpose() * head_.weights()).cast<float>();
  const double offset = View(centre_).dot(weights.cast<double>());
  for (Eigen::Index i = 0; i < features_.rows(); ++i)
    response.rewards.push_back(features_[i].dot(weights) - offset);
  return response;
}

}  // namespace myna
