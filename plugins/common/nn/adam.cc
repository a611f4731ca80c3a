#include "plugins/common/nn/adam.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "plugins/common/nn/bands.h"
#include "plugins/common/nn/flush_denormals.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/common/nn/adam.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace myna::nn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void AdamUpdate(std::span<const float> gradient, double beta1, double beta2, double rate,
                double epsilon, float* mean, float* square, float* parameters) {
  const hn::ScalableTag<float> d;
  const auto set = [&](double value) HWY_ATTR { return hn::Set(d, static_cast<float>(value)); };
  const auto keep1 = set(beta1);
  const auto take1 = set(1 - beta1);
  const auto keep2 = set(beta2);
  const auto take2 = set(1 - beta2);
  for (std::size_t i = 0; i < gradient.size(); i += hn::Lanes(d)) {
    const std::size_t left = gradient.size() - i;
    const auto g = hn::LoadN(d, &gradient[i], left);
    const auto m = hn::MulAdd(keep1, hn::LoadN(d, mean + i, left), hn::Mul(take1, g));
    const auto v = hn::MulAdd(keep2, hn::LoadN(d, square + i, left), hn::Mul(hn::Mul(take2, g), g));
    const auto step = hn::Div(m, hn::Add(hn::Sqrt(v), set(epsilon)));
    hn::StoreN(m, d, mean + i, left);
    hn::StoreN(v, d, square + i, left);
    hn::StoreN(hn::NegMulAdd(set(rate), step, hn::LoadN(d, parameters + i, left)), d,
               parameters + i, left);
  }
}

}  // namespace myna::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace myna::nn {

HWY_EXPORT(AdamUpdate);

Adam::Adam(std::size_t parameters, double beta1, double beta2)
    : beta1_(beta1), beta2_(beta2), mean_(parameters), square_(parameters) {}

void Adam::Reset() {
  steps_ = 0;
  std::ranges::fill(mean_, 0.0F);
  std::ranges::fill(square_, 0.0F);
}

void Adam::Step(std::span<const float> gradient, double learning_rate,
                std::span<float> parameters) {
  constexpr double kEpsilon = 1e-8;
  const auto t = static_cast<double>(++steps_);
  // Both bias corrections fold into the rate and ε.
  const double correction = std::sqrt(1 - std::pow(beta2_, t));
  const double rate = learning_rate * correction / (1 - std::pow(beta1_, t));
  ForEachBand(gradient.size(), 1, [&](std::size_t first, std::size_t count) {
    const FlushDenormals flush;
    HWY_DYNAMIC_DISPATCH(AdamUpdate)(gradient.subspan(first, count), beta1_, beta2_, rate,
                                     kEpsilon * correction, mean_.data() + first,
                                     square_.data() + first, parameters.data() + first);
  });
}

double CosineDecay(double initial, int64_t step, int64_t total) {
  return initial *
         (1 + std::cos(std::numbers::pi * static_cast<double>(step) / static_cast<double>(total))) /
         2;
}

void LimitNorm(std::span<float> gradient, double limit) {
  Column<float> g(gradient.data(), std::ssize(gradient));
  if (const double norm = g.norm(); norm > limit) g *= static_cast<float>(limit / norm);
}

void RequireFinite(std::span<const float> parameters, std::string_view rate_key) {
  // Zero times anything finite is zero, and a sum is taken a vector at a time.
  if ((0.0F * Column<const float>(parameters.data(), std::ssize(parameters))).sum() == 0) return;
  throw std::runtime_error(
      "Training diverged: the loss or the policy's parameters are no longer finite. Lower " +
      std::string(rate_key) + ".");
}

void Adam::Save(Archive out) const {
  out.PutInteger("steps", steps_);
  out.Put("mean", mean_);
  out.Put("square", square_);
}

void Adam::Load(const Archive& in) {
  steps_ = in.GetInteger("steps");
  in.Get("mean", mean_);
  in.Get("square", square_);
}

}  // namespace myna::nn
#endif
