#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trainable.h"
#include "plugins/common/nn/buffer.h"

namespace myna {

/// For each sample, the term  max(0, ‖z₀ + Σⱼ uⱼ gⱼ‖ − allowed),  where u runs over the outputs of
/// all the sample's rows, and z₀ and each gⱼ are vectors of the sample's own.
class NormHinge {
 public:
  /// Starts with every number zero. A sample is `group` rows of `outputs` numbers.
  NormHinge(int samples, int group, int outputs, int vector_size);

  Column<float> offset(int sample) { return Vector(sample, 0); }
  Column<float> slope(int sample, int j) { return Vector(sample, j + 1); }
  float& allowed(int sample) { return allowed_[sample]; }

  /// Adds `weight` times the gradient to the tile's, and returns the unweighted sum.
  double Add(Tile& tile, float weight) const;
  /// Whether the term was positive when Add last saw the sample.
  bool violated(int sample) const { return violated_[sample] != 0; }

 private:
  Column<float> Vector(int sample, int index) {
    return {&vectors_[((std::ptrdiff_t{sample} * ((group_ * outputs_) + 1)) + index) * stride_],
            size_};
  }

  int group_ = 1;
  int outputs_ = 0;
  int size_ = 0;
  std::ptrdiff_t stride_ = 0;
  nn::Buffer vectors_;
  std::vector<float> allowed_;
  mutable std::vector<uint8_t> violated_;
};

}  // namespace myna
