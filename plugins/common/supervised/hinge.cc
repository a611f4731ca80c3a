#include "plugins/common/supervised/hinge.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/common/supervised/hinge.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace myna::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// `z` has room for a vector for each sample of the tile. Every z is found before any is tested, so
// that the unpredictable branches do not wait on long chains of arithmetic.
double AddHinge(Tile& tile, int group, int size, std::ptrdiff_t stride, const float* vectors,
                const float* allowed, float weight, uint8_t* violated, float* z) {
  const hn::CappedTag<float, nn::kLanes> d;
  const int lanes = hn::Lanes(d);
  const Rows<const float> outputs = tile.outputs;
  const std::span<const int> rows = tile.rows;
  const int columns = static_cast<int>(outputs.cols());
  const int count = static_cast<int>(rows.size()) / group;
  const int shift = group - 1;  // A group is 1 or 2 rows.
  const auto first_vector = [&](int i) {
    return vectors + ((rows[i * group] >> shift) * ((group * columns) + 1) * stride);
  };

  float* squares = z + (count * stride);
  for (int i = 0; i < count; ++i) {
    auto square = hn::Zero(d);
    for (int k = 0; k < size; k += lanes) {
      const float* vector = first_vector(i) + k;
      auto sum = hn::Load(d, vector);
      for (int row = i * group; row < (i + 1) * group; ++row) {
        const float* u = outputs[row].data();
        for (int j = 0; j < columns; ++j)
          sum = hn::MulAdd(hn::Set(d, u[j]), hn::Load(d, vector += stride), sum);
      }
      hn::Store(sum, d, z + (i * stride) + k);
      square = hn::MulAdd(sum, sum, square);
    }
    squares[i] = hn::ReduceSum(d, square);
  }

  double total = 0;
  for (int i = 0; i < count; ++i) {
    const int sample = rows[i * group] >> shift;
    violated[sample] = squares[i] > allowed[sample] * allowed[sample] ? 1 : 0;
    if (violated[sample] == 0) continue;
    const float norm = std::sqrt(squares[i]);
    total += norm - allowed[sample];
    const float* vector = first_vector(i);
    for (int row = i * group; row < (i + 1) * group; ++row) {
      float* gradient = tile.gradients[row].data();
      for (int j = 0; j < columns; ++j) {
        vector += stride;
        auto dot = hn::Zero(d);
        for (int k = 0; k < size; k += lanes)
          dot = hn::MulAdd(hn::Load(d, vector + k), hn::Load(d, z + (i * stride) + k), dot);
        gradient[j] += weight / norm * hn::ReduceSum(d, dot);
      }
    }
  }
  return total;
}

}  // namespace myna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace myna {

HWY_EXPORT(AddHinge);

NormHinge::NormHinge(int samples, int group, int outputs, int vector_size)
    : group_(group),
      outputs_(outputs),
      size_(vector_size),
      stride_(nn::Stride(vector_size)),
      vectors_(stride_ * ((group * outputs) + 1) * samples),
      allowed_(samples),
      violated_(samples) {}

double NormHinge::Add(Tile& tile, float weight) const {
  const int count = static_cast<int>(tile.rows.size());
  nn::Scratch scratch(count * (stride_ + 1));
  return HWY_DYNAMIC_DISPATCH(AddHinge)(tile, group_, size_, stride_, vectors_.data(),
                                        allowed_.data(), weight, violated_.data(),
                                        scratch.Take(count, size_).data);
}

}  // namespace myna
#endif
