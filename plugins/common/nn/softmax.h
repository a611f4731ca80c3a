#pragma once

#include <cmath>

#include "core/matrix.h"

namespace myna::nn {

/// Writes the probabilities that logits stand for, and returns log Σ exp(logit).
inline float Softmax(const Column<const float>& logits, Column<float> probabilities) {
  const float top = logits.maxCoeff();
  float sum = 0;
  for (Eigen::Index k = 0; k < logits.size(); ++k)
    sum += probabilities[k] = std::exp(logits[k] - top);
  probabilities /= sum;
  return top + std::log(sum);
}

}  // namespace myna::nn
