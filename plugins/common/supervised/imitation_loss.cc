#include "plugins/common/supervised/imitation_loss.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "plugins/common/nn/buffer.h"
#include "plugins/common/nn/softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/common/supervised/imitation_loss.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace myna::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Writes each row's error, and its squared norm. `squares` has room for a vector a row, and one
// more.
void Subtract(Tile& tile, const Rows<const float>& all_labels, float* squares) {
  const hn::CappedTag<float, nn::kLanes> d;
  const std::size_t lanes = hn::Lanes(d);
  // Copies, which the stores cannot alias.
  const std::span<const int> rows = tile.rows;
  const Rows<const float> labels = all_labels;
  const Rows<const float> outputs = tile.outputs;
  const Rows<float> errors = tile.gradients;
  const std::size_t columns = labels.cols();
  for (std::size_t j = 0; j < columns; j += lanes) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto e = hn::Sub(hn::LoadN(d, outputs[i].data() + j, columns - j),
                             hn::LoadN(d, labels[rows[i]].data() + j, columns - j));
      hn::StoreN(e, d, errors[i].data() + j, columns - j);
      hn::Store(hn::MulAdd(e, e, j == 0 ? hn::Zero(d) : hn::Load(d, squares + (i * lanes))), d,
                squares + (i * lanes));
    }
  }
  // Adding neighbours halves every row's terms at once, far faster than a sum across each vector.
  for (std::size_t terms = lanes; terms > 1; terms /= 2) {
    for (std::size_t i = 0; i < rows.size() * terms; i += 2 * lanes) {
      const auto low = hn::Load(d, squares + i);
      const auto high = hn::Load(d, squares + i + lanes);
      hn::Store(hn::Add(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low)), d,
                squares + (i / 2));
    }
  }
}

// Divides each row by the root of its square, and returns the sum of the roots.
double DivideByNorms(const Rows<float> gradients, float* squares) {
  const hn::CappedTag<float, nn::kLanes> d;
  const std::size_t rows = gradients.rows();
  const std::size_t columns = gradients.cols();
  auto sum = hn::Zero(d);
  for (std::size_t i = 0; i < rows; i += hn::Lanes(d)) {
    const auto norm = hn::Sqrt(hn::LoadN(d, squares + i, rows - i));
    sum = hn::Add(sum, norm);
    hn::Store(hn::IfThenElseZero(hn::Gt(norm, hn::Set(d, ImitationLoss::kFloor)),
                                 hn::Div(hn::Set(d, 1.0F), norm)),
              d, squares + i);
  }
  float* const data = gradients[0].data();
  const std::size_t stride = gradients.outerStride();
  for (std::size_t j = 0; j < columns; j += hn::Lanes(d)) {
    for (std::size_t i = 0; i < rows; ++i) {
      float* part = data + (i * stride) + j;
      hn::StoreN(hn::Mul(hn::LoadN(d, part, columns - j), hn::Set(d, squares[i])), d, part,
                 columns - j);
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
  if (samples_.discrete()) {
    double sum = 0;
    for (int i = 0; i < std::ssize(tile.rows); ++i) {
      const int choice = static_cast<int>(targets_(tile.rows[i], 0));
      sum += nn::Softmax(tile.outputs[i], tile.gradients[i]) - tile.outputs(i, choice);
      tile.gradients(i, choice) -= 1;
    }
    return sum;
  }
  thread_local nn::Buffer squares;
  thread_local std::vector<float> error;
  squares.resize((tile.rows.size() + 1) * nn::kLanes);
  HWY_DYNAMIC_DISPATCH(Subtract)(tile, targets_, squares.data());
  if (const auto& gain = samples_.gain()) {
    for (int i = 0; i < std::ssize(tile.rows); ++i) {
      error.assign(tile.gradients[i].data(), tile.gradients[i].data() + tile.gradients.cols());
      squares[i] = gain->SquaredNorm<float>(samples_.gain_of(tile.rows[i]),
                                            {error.data(), std::ssize(error)}, tile.gradients[i]);
    }
  }
  const Column<const float> weights(samples_.weights().data(), std::ssize(samples_.weights()));
  for (int i = 0; weights.size() > 0 && i < std::ssize(tile.rows); ++i) {
    tile.gradients[i] = tile.gradients[i].cwiseProduct(weights);
    squares[i] = tile.gradients[i].squaredNorm();
    tile.gradients[i] = tile.gradients[i].cwiseProduct(weights);
  }
  return HWY_DYNAMIC_DISPATCH(DivideByNorms)(tile.gradients, squares.data());
}

double ImitationLoss::Mean(Rows<const float> actions) const {
  constexpr int kBlock = 256;
  Table<float> unused(kBlock, actions.cols());
  double sum = 0;
  for (int first = 0; first < samples_.rows(); first += kBlock) {
    std::vector<int> rows(std::min(kBlock, samples_.rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    Tile tile{.rows = rows,
              .outputs = actions.middleRows(first, rows.size()),
              .gradients = unused.span().topRows(rows.size())};
    sum += Evaluate(tile);
  }
  return sum / samples_.rows();
}

}  // namespace myna
#endif
