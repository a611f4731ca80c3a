#include "plugins/common/nn/kernels.h"

#include <algorithm>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/common/nn/kernels.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace myna::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using D = hn::CappedTag<float, kLanes>;
using V = hn::Vec<D>;
constexpr D d;
constexpr int kWidth = hn::MaxLanes(d);

// A block of the product lives in registers: 16 sums where there are 32 registers, else 8.
constexpr int kBlockRows = 4;
constexpr int kBlockVectors = HWY_REGISTERS >= 32 ? 4 : 2;

struct Floats {
  static HWY_INLINE V MulAdd(V a, V b, V sum) { return hn::MulAdd(a, b, sum); }
};

template <class Operands, int kRows, int kVectors>
HWY_INLINE void MultiplyBlock(const Product& p, int row, int column) {
  V sums[kRows][kVectors];
  HWY_UNROLL(16)
  for (int i = 0; i < kRows; ++i) {
    HWY_UNROLL(4)
    for (int j = 0; j < kVectors; ++j) {
      sums[i][j] =
          p.start == nullptr
              ? hn::Zero(d)
              : hn::Load(d, p.start + ((row + i) * p.start_stride) + column + (j * kWidth));
    }
  }
  const float* a = p.a + (row * p.a_row);
  const float* b = p.b.data + column;
  for (int k = p.b.rows; k > 0; --k, a += p.a_step, b += p.b.stride) {
    V right[kVectors];
    HWY_UNROLL(4)
    for (int j = 0; j < kVectors; ++j) right[j] = hn::Load(d, b + (j * kWidth));
    HWY_UNROLL(16)
    for (int i = 0; i < kRows; ++i) {
      const V left = hn::Set(d, a[i * p.a_row]);
      HWY_UNROLL(4)
      for (int j = 0; j < kVectors; ++j) sums[i][j] = Operands::MulAdd(left, right[j], sums[i][j]);
    }
  }
  HWY_UNROLL(16)
  for (int i = 0; i < kRows; ++i) {
    HWY_UNROLL(4)
    for (int j = 0; j < kVectors; ++j)
      hn::Store(sums[i][j], d, p.c[row + i] + column + (j * kWidth));
  }
}

template <class Operands, int kRows, int kVectors>
HWY_NOINLINE void MultiplyPanel(const Product& product, int row, int column) {
  const Product p = product;  // A copy cannot alias the stores.
  for (; row + kRows <= p.c.rows; row += kRows) {
    MultiplyBlock<Operands, kRows, kVectors>(p, row, column);
  }
  if constexpr (kRows > 1) {
    if (row < p.c.rows) MultiplyPanel<Operands, kRows / 2, kVectors>(product, row, column);
  }
}

template <class Operands, int kVectors = kBlockVectors>
void MultiplyFrom(const Product& p, int column) {
  // Narrow panels take more rows, to keep enough independent sums in flight.
  constexpr int kRows = kVectors == kBlockVectors ? kBlockRows : 2 * kBlockRows;
  for (; column + ((kVectors - 1) * kWidth) < p.c.columns; column += kVectors * kWidth) {
    MultiplyPanel<Operands, kRows, kVectors>(p, 0, column);
  }
  if constexpr (kVectors > 1) MultiplyFrom<Operands, kVectors / 2>(p, column);
}

template <class Operands>
void Multiply(const Product& product) {
  MultiplyFrom<Operands>(product, 0);
}

// A minimax fit of x P(x²) / Q(x²) to tanh on [0, 8]. In float32 its error is below 5e-7.
HWY_INLINE V Tanh(V x) {
  x = hn::Clamp(x, hn::Set(d, -8.0F), hn::Set(d, 8.0F));
  const V s = hn::Mul(x, x);
  const V one = hn::Set(d, 1.0F);
  V p = hn::MulAdd(s, hn::Set(d, 1.14751484e-5F), hn::Set(d, 2.95581094e-3F));
  p = hn::MulAdd(s, p, hn::Set(d, 0.129303578F));
  p = hn::MulAdd(s, p, one);
  V q = hn::MulAdd(s, hn::Set(d, 2.47324369e-7F), hn::Set(d, 2.39315383e-4F));
  q = hn::MulAdd(s, q, hn::Set(d, 2.38357986e-2F));
  q = hn::MulAdd(s, q, hn::Set(d, 0.46263612F));
  q = hn::MulAdd(s, q, one);
  return hn::Div(hn::Mul(x, p), q);
}

template <Activation kActivation>
void ActivateWith(Block values) {
  for (int j = 0; j < values.columns; j += kWidth) {
    HWY_UNROLL(4)
    for (int i = 0; i < values.rows; ++i) {
      const V x = hn::Load(d, values[i] + j);
      hn::Store(kActivation == Activation::kTanh ? Tanh(x) : hn::ZeroIfNegative(x), d,
                values[i] + j);
    }
  }
}

void Activate(Activation activation, Block values) {
  activation == Activation::kTanh ? ActivateWith<Activation::kTanh>(values)
                                  : ActivateWith<Activation::kRelu>(values);
}

// Multiplies `delta` by the activation's derivative, written in terms of its output y.
template <Activation kActivation>
HWY_INLINE V Chain(V y, V delta) {
  if constexpr (kActivation == Activation::kTanh) {
    return hn::Mul(delta, hn::NegMulAdd(y, y, hn::Set(d, 1.0F)));
  } else {
    return hn::IfThenElseZero(hn::Gt(y, hn::Zero(d)), delta);
  }
}

template <Activation kActivation>
void DifferentiateWith(Backward layer) {
  for (int j = 0; j < layer.deltas.columns; j += kWidth) {
    V sum = hn::Load(d, layer.bias_gradient + j);
    for (int i = 0; i < layer.deltas.rows; ++i) {
      const V delta =
          Chain<kActivation>(hn::Load(d, layer.outputs[i] + j), hn::Load(d, layer.deltas[i] + j));
      hn::Store(delta, d, layer.deltas[i] + j);
      sum = hn::Add(sum, delta);
    }
    hn::Store(sum, d, layer.bias_gradient + j);
  }
}

void Differentiate(Activation activation, const Backward& layer) {
  activation == Activation::kTanh ? DifferentiateWith<Activation::kTanh>(layer)
                                  : DifferentiateWith<Activation::kRelu>(layer);
}

void Rescale(const float* from, std::ptrdiff_t stride, const int* rows, Scaling scaling, Block to) {
  for (int j = 0; j < to.columns; j += kWidth) {
    const V shift = hn::Load(d, scaling.shift + j);
    const V scale = hn::Load(d, scaling.scale + j);
    const V offset = hn::Load(d, scaling.offset + j);
    for (int i = 0; i < to.rows; ++i) {
      const V x =
          hn::LoadN(d, from + ((rows != nullptr ? rows[i] : i) * stride) + j, to.columns - j);
      hn::Store(hn::MulAdd(hn::Sub(x, shift), scale, offset), d, to[i] + j);
    }
  }
}

void SumColumns(Block values, float* sums) {
  for (int j = 0; j < values.columns; j += kWidth) {
    V sum = hn::Load(d, sums + j);
    for (int i = 0; i < values.rows; ++i) sum = hn::Add(sum, hn::Load(d, values[i] + j));
    hn::Store(sum, d, sums + j);
  }
}

void SumBlocks(Block first, int count, std::ptrdiff_t spacing, float* sums) {
  for (int i = 0; i < first.rows; ++i, sums += first.columns) {
    for (int j = 0; j < first.columns; j += kWidth) {
      V sum = hn::Load(d, first[i] + j);
      for (int k = 1; k < count; ++k) sum = hn::Add(sum, hn::Load(d, first[i] + j + (k * spacing)));
      hn::StoreN(sum, d, sums + j, first.columns - j);
    }
  }
}

#if HWY_NATIVE_DOT_BF16 && HWY_ARCH_X86

constexpr hn::Repartition<hwy::bfloat16_t, D> halves;
constexpr hn::Repartition<uint16_t, D> half_bits;

struct Pairs {
  static HWY_INLINE V MulAdd(V a, V b, V sum) {
    V unused = hn::Zero(d);  // The native instruction adds both products to `sum`.
    return hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, a), hn::BitCast(halves, b), sum,
                                         unused);
  }
};

// Rounds to bfloat16, in the order a₀ a₁ ... b₀ b₁ ...
HWY_INLINE V Concatenate(V a, V b) { return hn::BitCast(d, hn::OrderedDemote2To(halves, a, b)); }

// Rounds to bfloat16, in the order a₀ b₀ a₁ b₁ ...
HWY_INLINE V Interleave(V a, V b) {
  const auto lane = hn::Iota(half_bits, 0);
  const auto source = hn::Add(hn::ShiftRight<1>(lane), hn::Mul(hn::And(lane, hn::Set(half_bits, 1)),
                                                               hn::Set(half_bits, kWidth)));
  return hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(half_bits, Concatenate(a, b)),
                                             hn::IndicesFromVec(half_bits, source)));
}

void PairRows(Block values, float* pairs) {
  for (int i = 0; i < values.rows; i += 2, pairs += values.stride) {
    for (int j = 0; j < values.columns; j += kWidth) {
      const V second = i + 1 < values.rows ? hn::Load(d, values[i + 1] + j) : hn::Zero(d);
      hn::Store(Interleave(hn::Load(d, values[i] + j), second), d, pairs + j);
    }
  }
}

void PairColumns(Block values, float* pairs) {
  for (int i = 0; i < values.rows; ++i, pairs += values.stride) {
    for (int j = 0; j < values.columns; j += 2 * kWidth) {
      const V second =
          j + kWidth < values.columns ? hn::Load(d, values[i] + j + kWidth) : hn::Zero(d);
      hn::Store(Concatenate(hn::Load(d, values[i] + j), second), d, pairs + (j / 2));
    }
  }
}

#endif

}  // namespace

const Kernels* TargetKernels() {
  static constexpr Kernels kKernels{
      .rescale = Rescale,
      .multiply = Multiply<Floats>,
      .activate = Activate,
      .differentiate = Differentiate,
      .sum_columns = SumColumns,
      .sum_blocks = SumBlocks,
#if HWY_NATIVE_DOT_BF16 && HWY_ARCH_X86
      .multiply_pairs = Multiply<Pairs>,
      .pair_rows = PairRows,
      .pair_columns = PairColumns,
#else
      .multiply_pairs = nullptr,
      .pair_rows = nullptr,
      .pair_columns = nullptr,
#endif
  };
  return &kKernels;
}

}  // namespace myna::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace myna::nn {

HWY_EXPORT(TargetKernels);

const Kernels& BestKernels() { return *HWY_DYNAMIC_DISPATCH(TargetKernels)(); }

}  // namespace myna::nn
#endif
