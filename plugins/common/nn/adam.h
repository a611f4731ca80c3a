#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/archive.h"

namespace myna::nn {

/// Adam (Kingma and Ba, 2015), with bias correction and ε = 1e-8.
class Adam {
 public:
  explicit Adam(std::size_t parameters, double beta1 = 0.9, double beta2 = 0.999);

  /// Forgets the moments.
  void Reset();
  /// Takes one step down the gradient.
  void Step(std::span<const float> gradient, double learning_rate, std::span<float> parameters);

  void Save(Archive out) const;
  void Load(const Archive& in);

 private:
  double beta1_;
  double beta2_;
  int64_t steps_ = 0;
  std::vector<float> mean_;
  std::vector<float> square_;
};

/// Returns a step size that falls from `initial` at step 0 to zero at step `total`, along half a
/// cosine.
double CosineDecay(double initial, int64_t step, int64_t total);

/// Scales a gradient down to this norm, if it is longer.
void LimitNorm(std::span<float> gradient, double limit);

/// @throws std::runtime_error, which says to lower the option `rate_key`, unless all are finite.
void RequireFinite(std::span<const float> parameters, std::string_view rate_key);

}  // namespace myna::nn
