#include "plugins/common/supervised/imitation_loss.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/common/supervised/imitation_loss.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace myna::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Writes each row's error, and its squared norm.
void Subtract(Tile& tile, const Rows<const float>& labels, float* squares) {
  const hn::ScalableTag<float> d;
  const std::size_t columns = labels.cols();
  for (std::size_t i = 0; i < tile.rows.size(); ++i) {
    const float* output = tile.outputs[i].data();
    const float* label = labels[tile.rows[i]].data();
    float* error = tile.gradients[i].data();
    auto sum = hn::Zero(d);
    for (std::size_t j = 0; j < columns; j += hn::Lanes(d)) {
      const auto e =
          hn::Sub(hn::LoadN(d, output + j, columns - j), hn::LoadN(d, label + j, columns - j));
      hn::StoreN(e, d, error + j, columns - j);
      sum = hn::MulAdd(e, e, sum);
    }
    squares[i] = hn::ReduceSum(d, sum);
  }
}

// Divides each row of the gradients by the root of its square, and returns the sum of the roots.
double DivideByNorms(Tile& tile, float* squares) {
  const hn::ScalableTag<float> d;
  const std::size_t rows = tile.rows.size();
  const std::size_t columns = tile.gradients.cols();
  auto sum = hn::Zero(d);
  for (std::size_t i = 0; i < rows; i += hn::Lanes(d)) {
    const auto norm = hn::Sqrt(hn::LoadN(d, squares + i, rows - i));
    sum = hn::Add(sum, norm);
    const auto inverse =
        hn::IfThenElseZero(hn::Gt(norm, hn::Set(d, 1e-8F)), hn::Div(hn::Set(d, 1.0F), norm));
    hn::StoreN(inverse, d, squares + i, rows - i);
  }
  for (std::size_t i = 0; i < rows; ++i) {
    float* gradient = tile.gradients[i].data();
    for (std::size_t j = 0; j < columns; j += hn::Lanes(d)) {
      hn::StoreN(hn::Mul(hn::LoadN(d, gradient + j, columns - j), hn::Set(d, squares[i])), d,
                 gradient + j, columns - j);
    }
  }
  return hn::ReduceSum(d, sum);
}

}  // namespace myna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace myna {

HWY_EXPORT(Subtract);
HWY_EXPORT(DivideByNorms);

double ImitationLoss::Evaluate(Tile& tile) const {
  thread_local std::vector<float> squares;
  thread_local std::vector<float> error;
  squares.resize(tile.rows.size());
  HWY_DYNAMIC_DISPATCH(Subtract)(tile, samples_.labels(), squares.data());
  if (const auto& gain = samples_.gain()) {
    for (int i = 0; i < std::ssize(tile.rows); ++i) {
      error.assign(tile.gradients[i].data(), tile.gradients[i].data() + tile.gradients.cols());
      squares[i] = gain->SquaredNorm<float>(samples_.gain_of(tile.rows[i]),
                                            {error.data(), std::ssize(error)}, tile.gradients[i]);
    }
  }
  return HWY_DYNAMIC_DISPATCH(DivideByNorms)(tile, squares.data());
}

double ImitationLoss::Mean(const Policy& policy) const {
  constexpr int kBlock = 256;
  double sum = 0;
  for (int first = 0; first < samples_.size(); first += kBlock) {
    std::vector<int> rows(std::min(kBlock, samples_.size() - first));
    std::iota(rows.begin(), rows.end(), first);
    const Table<float> outputs =
        policy.EvaluateFloats(samples_.observations().middleRows(first, rows.size()));
    Table<float> unused = outputs;
    Tile tile{.rows = rows, .outputs = outputs.view(), .gradients = unused.span()};
    sum += Evaluate(tile);
  }
  return sum / samples_.size();
}

}  // namespace myna
#endif
