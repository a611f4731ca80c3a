#include "plugins/common/nn/kernels.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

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

#if HWY_NATIVE_DOT_BF16 && HWY_ARCH_X86
constexpr bool kHasPairs = true;
#else
constexpr bool kHasPairs = false;
#endif

constexpr bool kHasQuads = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL;

// What each float of a product's factors holds.
enum class Factors : uint8_t { kFloats, kPairs, kQuads };
constexpr Factors kPairsIfAny = kHasPairs ? Factors::kPairs : Factors::kFloats;

constexpr hn::RebindToSigned<D> integers;
constexpr hn::Repartition<hwy::bfloat16_t, D> halves;
constexpr hn::Repartition<uint16_t, D> half_bits;

// Rounds to bfloat16, in the order a₀ a₁ ... b₀ b₁ ...
HWY_INLINE V Concatenate(V a, V b) { return hn::BitCast(d, hn::OrderedDemote2To(halves, a, b)); }

// Rounds to bfloat16, in the order a₀ b₀ a₁ b₁ ...
HWY_INLINE V Interleave(V a, V b) {
  alignas(64) static constexpr auto kSources = [] {
    std::array<uint16_t, std::size_t{2} * kWidth> sources{};
    for (int i = 0; i < 2 * kWidth; ++i) sources[i] = (i / 2) + (i % 2 * kWidth);
    return sources;
  }();
  return hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(half_bits, Concatenate(a, b)),
                                             hn::SetTableIndices(half_bits, kSources.data())));
}

// A minimax fit of x P(x²) / Q(x²) to tanh on [0, 8]. In float32 its error is below 5e-7. Q is
// monic, which turns one multiplication into an addition.
HWY_INLINE V Tanh(V x) {
  x = hn::Clamp(x, hn::Set(d, -8.0F), hn::Set(d, 8.0F));
  const V s = hn::Mul(x, x);
  const V lowest = hn::Set(d, 4043273.23F);
  V p = hn::MulAdd(s, hn::Set(d, 46.3971603F), hn::Set(d, 11951.1512F));
  p = hn::MulAdd(s, p, hn::Set(d, 522809.695F));
  p = hn::MulAdd(s, p, lowest);
  V q = hn::Add(s, hn::Set(d, 967.617481F));
  q = hn::MulAdd(s, q, hn::Set(d, 96374.6464F));
  q = hn::MulAdd(s, q, hn::Set(d, 1870564.24F));
  q = hn::MulAdd(s, q, lowest);
  return hn::Div(hn::Mul(x, p), q);
}

// Calls body(0), ..., body(kCount − 1) with constants, so that arrays of vectors stay in registers.
template <int kCount, class Body>
HWY_INLINE void Unrolled(const Body& body) {
  if constexpr (kCount > 0) {
    Unrolled<kCount - 1>(body);
    body(kCount - 1);
  }
}

#define MYNA_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))

// A block of a product, held in registers, and its place.
template <int kRows, int kVectors, class Vector = V>
struct Registers {
  Vector v[kRows][kVectors];
  int row;
  int column;
  std::ptrdiff_t stride;

  template <class Body>
  HWY_INLINE static void ForEach(const Body& body) {
    Unrolled<kRows * kVectors>([&](int n) MYNA_INLINE_LAMBDA { body(n / kVectors, n % kVectors); });
  }
  HWY_INLINE std::ptrdiff_t Offset(int i, int j) const {
    return ((row + i) * stride) + column + (j * kWidth);
  }

  HWY_INLINE void Store(float* to) const {
    ForEach([&](int i, int j) MYNA_INLINE_LAMBDA { hn::Store(v[i][j], d, to + Offset(i, j)); });
  }
  // A lone row is always the last, and is paired with zeros.
  HWY_INLINE void StoreRowPairs(float* to) const {
    ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
      if (i % 2 != 0) return;
      hn::Store(Interleave(v[i][j], kRows > 1 ? v[(i + 1) % kRows][j] : hn::Zero(d)), d,
                to + (((row + i) / 2) * stride) + column + (j * kWidth));
    });
  }
  HWY_INLINE void StoreColumnPairs(float* to) const {
    ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
      float* pairs = to + ((row + i) * stride) + ((column + (j * kWidth)) / 2);
      if constexpr (kVectors == 1) {
        const hn::Half<D> half;
        hn::Store(hn::LowerHalf(half, Concatenate(v[i][j], v[i][j])), half, pairs);
      } else if (j % 2 == 0) {
        hn::Store(Concatenate(v[i][j], v[i][(j + 1) % kVectors]), d, pairs);
      }
    });
  }
};

// The ways to finish a block while it is still in registers.

struct Keep {
  template <class Sums>
  HWY_INLINE void operator()(Sums& sums, float* c) const {
    sums.Store(c);
  }
};

template <Activation kActivation>
struct Activate {
  Pairs pairs;

  template <class Sums>
  HWY_INLINE void operator()(Sums& sums, float* c) const {
    Sums::ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
      V& x = sums.v[i][j];
      x = kActivation == Activation::kTanh ? Tanh(x) : hn::ZeroIfNegative(x);
    });
    sums.Store(c);
    if (kHasPairs && pairs.rows != nullptr) sums.StoreRowPairs(pairs.rows);
    if (kHasPairs && pairs.columns != nullptr) sums.StoreColumnPairs(pairs.columns);
  }
};

template <Activation kActivation, bool kPairs>
struct Differentiate {
  Chain chain;

  template <int kRows, int kVectors>
  HWY_INLINE void operator()(Registers<kRows, kVectors>& sums, float* c) const {
    Unrolled<kVectors>([&](int j) MYNA_INLINE_LAMBDA {
      float* bias = chain.bias_gradient + sums.column + (j * kWidth);
      V total = hn::Load(d, bias);
      Unrolled<kRows>([&](int i) MYNA_INLINE_LAMBDA {
        const V y = hn::Load(d, chain.outputs + sums.Offset(i, j));
        V& delta = sums.v[i][j];
        delta = kActivation == Activation::kTanh
                    ? hn::Mul(delta, hn::NegMulAdd(y, y, hn::Set(d, 1.0F)))
                    : hn::IfThenElseZero(hn::Gt(y, hn::Zero(d)), delta);
        total = hn::Add(total, delta);
      });
      hn::Store(total, d, bias);
    });
    if constexpr (kPairs) {
      sums.StoreColumnPairs(c);
      sums.StoreRowPairs(chain.row_pairs);
    } else {
      sums.Store(c);
    }
  }
};

struct Dequantize {
  const float* steps;
  Scaling scaling;
  float floor;

  template <class Sums>
  HWY_INLINE void operator()(Sums& sums, float* c) const {
    Sums::ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
      const int column = sums.column + (j * kWidth);
      const V sum = hn::Mul(hn::ConvertTo(d, sums.v[i][j]), hn::Set(d, steps[sums.row + i]));
      hn::Store(hn::Max(hn::Set(d, floor), hn::MulAdd(sum, hn::Load(d, scaling.scale + column),
                                                      hn::Load(d, scaling.mean + column))),
                d, c + sums.Offset(i, j));
    });
  }
};

template <Factors kFactors, class Vector>
HWY_INLINE Vector MulAdd(V a, V b, Vector sum) {
  if constexpr (kFactors == Factors::kQuads) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
    // Given the intrinsic, GCC copies every sum on every step, which halves the speed.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
#endif
    return sum;
  } else if constexpr (kFactors == Factors::kPairs) {
    V unused = hn::Zero(d);  // The native instruction adds both products to `sum`.
    return hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, a), hn::BitCast(halves, b), sum,
                                         unused);
  } else {
    return hn::MulAdd(a, b, sum);
  }
}

template <Factors kFactors, int kRows, int kVectors, class Finish>
HWY_NOINLINE void MultiplyPanel(const Product& product, const Finish finish, int row, int column) {
  using Sum = std::conditional_t<kFactors == Factors::kQuads, hn::RebindToSigned<D>, D>;
  const Product p = product;  // A copy cannot alias the stores.
  for (; row + kRows <= p.c.rows; row += kRows) {
    Registers<kRows, kVectors, hn::Vec<Sum>> sums;
    sums.row = row;
    sums.column = column;
    sums.stride = p.c.stride;
    if (p.start == nullptr) {
      sums.ForEach([&](int i, int j) MYNA_INLINE_LAMBDA { sums.v[i][j] = hn::Zero(Sum()); });
    } else {
      sums.ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
        sums.v[i][j] = hn::BitCast(
            Sum(), hn::Load(d, p.start + ((row + i) * p.start_stride) + column + (j * kWidth)));
      });
    }
    const float* a = p.a + (row * p.a_row);
    const float* b = p.b.data + column;
    int left = p.b.rows;
    do {
      sums.ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
        sums.v[i][j] = MulAdd<kFactors>(hn::Set(d, a[i * p.a_row]), hn::Load(d, b + (j * kWidth)),
                                        sums.v[i][j]);
      });
      a += p.a_step;
      b += p.b.stride;
    } while (--left > 0);
    finish(sums, p.c.data);
  }
  if constexpr (kRows > 1) {
    constexpr int kFewer = kRows > 2 ? 2 : 1;
    if (row < p.c.rows) MultiplyPanel<kFactors, kFewer, kVectors>(product, finish, row, column);
  }
}

template <Factors kFactors, int kVectors = kBlockVectors, class Finish>
void MultiplyAnd(const Product& p, const Finish& finish, int column = 0) {
  // Narrow panels take more rows, to keep enough independent sums in flight.
  // Quads go by so fast that they take more too, to load b less often.
  constexpr int kRows = kVectors < kBlockVectors
                            ? 2 * kBlockRows
                            : kBlockRows + (kFactors == Factors::kQuads ? 2 : 0);
  for (; column + ((kVectors - 1) * kWidth) < p.c.columns; column += kVectors * kWidth) {
    MultiplyPanel<kFactors, kRows, kVectors>(p, finish, 0, column);
  }
  if constexpr (kVectors > 1) MultiplyAnd<kFactors, kVectors / 2>(p, finish, column);
}

template <Factors kFactors>
void Multiply(const Product& product) {
  MultiplyAnd<kFactors>(product, Keep{});
}

template <Factors kFactors>
void Forward(const Product& product, Activation activation, Pairs pairs) {
  activation == Activation::kTanh
      ? MultiplyAnd<kFactors>(product, Activate<Activation::kTanh>{pairs})
      : MultiplyAnd<kFactors>(product, Activate<Activation::kRelu>{pairs});
}

template <Factors kFactors>
void Backward(const Product& product, const Chain& chain) {
  chain.activation == Activation::kTanh
      ? MultiplyAnd<kFactors>(product,
                              Differentiate<Activation::kTanh, kFactors == Factors::kPairs>{chain})
      : MultiplyAnd<kFactors>(product,
                              Differentiate<Activation::kRelu, kFactors == Factors::kPairs>{chain});
}

void MultiplyQuads(const Product& product, const float* steps, Scaling scaling, float floor) {
  if constexpr (kHasQuads)
    MultiplyAnd<Factors::kQuads>(product,
                                 Dequantize{.steps = steps, .scaling = scaling, .floor = floor});
}

void Quantize(Block values, float* steps) {
  const hn::Rebind<uint8_t, D> bytes;
  for (int i = 0; i < values.rows; ++i) {
    V top = hn::Set(d, 1e-30F);
    for (int j = 0; j < values.columns; j += kWidth) top = hn::Max(top, hn::Load(d, values[i] + j));
    steps[i] = hn::ReduceMax(d, top) / 255;
    const V inverse = hn::Set(d, 1 / steps[i]);
    for (int j = 0; j < values.columns; j += kWidth) {
      hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(hn::Mul(hn::Load(d, values[i] + j), inverse))),
                 bytes, reinterpret_cast<uint8_t*>(values[i]) + j);
    }
  }
}

constexpr hn::CappedTag<double, kWidth / 2> doubles;
constexpr hn::Rebind<float, decltype(doubles)> narrowed;

void Narrow(const double* from, std::ptrdiff_t stride, Block to) {
  for (int j = 0; j < to.columns; j += kWidth) {
    const int first = to.columns - j;
    const int second = std::max(first - (kWidth / 2), 0);
    for (int i = 0; i < to.rows; ++i) {
      const double* x = from + (i * stride) + j;
      hn::Store(hn::Combine(d, hn::DemoteTo(narrowed, hn::LoadN(doubles, x + (kWidth / 2), second)),
                            hn::DemoteTo(narrowed, hn::LoadN(doubles, x, first))),
                d, to[i] + j);
    }
  }
}

void Widen(Block from, double* to, std::ptrdiff_t stride) {
  for (int j = 0; j < from.columns; j += kWidth / 2) {
    for (int i = 0; i < from.rows; ++i) {
      hn::StoreN(hn::PromoteTo(doubles, hn::Load(narrowed, from[i] + j)), doubles,
                 to + (i * stride) + j, from.columns - j);
    }
  }
}

// Calls `body` with a Registers<2, 1> for each two rows of one column of vectors, and a
// Registers<1, 1> for an odd last row.
template <class Body>
HWY_INLINE void ForEachRowPair(const Block block, int column, const Body& body) {
  int row = 0;
  for (; row + 2 <= block.rows; row += 2)
    body(Registers<2, 1>{.v = {}, .row = row, .column = column, .stride = block.stride});
  if (row < block.rows)
    body(Registers<1, 1>{.v = {}, .row = row, .column = column, .stride = block.stride});
}

void Gather(const float* from, std::ptrdiff_t stride, const int* rows, Scaling scaling,
            const Block to, float* row_pairs) {
  for (int column = 0; column < to.columns; column += kWidth) {
    const V shift = hn::Load(d, scaling.mean + column);
    const V scale = hn::Load(d, scaling.scale + column);
    ForEachRowPair(to, column, [=](auto x) MYNA_INLINE_LAMBDA {
      x.ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
        const float* row = from + ((rows != nullptr ? rows[x.row + i] : x.row + i) * stride);
        x.v[i][j] = hn::Mul(hn::Sub(hn::LoadN(d, row + column, to.columns - column), shift), scale);
      });
      x.Store(to.data);
      if (kHasPairs && row_pairs != nullptr) x.StoreRowPairs(row_pairs);
    });
  }
}

// Returns a₀ + a₁, a₂ + a₃, ..., b₀ + b₁, ...
HWY_INLINE V AddNeighbours(V a, V b) {
  return hn::Add(hn::ConcatEven(d, b, a), hn::ConcatOdd(d, b, a));
}

// Computes one vector of each row's outputs, of which the first `kQuarters` quarters are in use.
template <int kQuarters,
          int kRows = std::min(8, kBlockRows* kBlockVectors / (kQuarters > 2 ? 4 : kQuarters))>
HWY_NOINLINE void ForwardLastPanel(const Product& product, Scaling scaling, int row, int column) {
  const Product p = product;
  const V bias = hn::Load(d, p.start + column);
  for (; row + kRows <= p.c.rows; row += kRows) {
    Registers<kRows, kQuarters> sums{};
    const float* a = p.a + (row * p.a_row);
    const float* b = p.b.data + (std::ptrdiff_t{4} * column);
    int left = p.b.rows;
    do {
      sums.ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
        sums.v[i][j] = hn::MulAdd(hn::LoadDup128(d, a + (i * p.a_row)),
                                  hn::Load(d, b + (j * kWidth)), sums.v[i][j]);
      });
      a += 4;
      b += p.b.stride;
    } while (--left > 0);
    Unrolled<kRows>([&](int i) MYNA_INLINE_LAMBDA {
      const auto quarter = [&](int j) MYNA_INLINE_LAMBDA {
        return j < kQuarters ? sums.v[i][j % kQuarters] : hn::Zero(d);
      };
      const V high = kQuarters > 2 ? AddNeighbours(quarter(2), quarter(3)) : hn::Zero(d);
      const V y = hn::Add(bias, AddNeighbours(AddNeighbours(quarter(0), quarter(1)), high));
      hn::Store(hn::Add(hn::Mul(y, hn::Load(d, scaling.scale + column)),
                        hn::Load(d, scaling.mean + column)),
                d, p.c[row + i] + column);
    });
  }
  if constexpr (kRows > 1) {
    if (row < p.c.rows) ForwardLastPanel<kQuarters, kRows / 2>(product, scaling, row, column);
  }
}

void ForwardLast(const Product& product, Scaling scaling) {
  constexpr std::array kPanels{ForwardLastPanel<1>, ForwardLastPanel<2>, ForwardLastPanel<3>,
                               ForwardLastPanel<4>};
  for (int column = 0; column < product.c.columns; column += kWidth) {
    const int last = std::min(product.c.columns - column, kWidth) - 1;
    kPanels[last / (kWidth / 4)](product, scaling, 0, column);
  }
}

void BackwardLast(const Block deltas, const float* scales, float* bias_gradient, float* row_pairs) {
  for (int column = 0; column < deltas.columns; column += kWidth) {
    const V scale = hn::Load(d, scales + column);
    V total = hn::Load(d, bias_gradient + column);
    ForEachRowPair(
        deltas, column, [&total, deltas, column, scale, row_pairs](auto x) MYNA_INLINE_LAMBDA {
          x.ForEach([&](int i, int j) MYNA_INLINE_LAMBDA {
            x.v[i][j] =
                hn::Mul(hn::LoadN(d, deltas.data + x.Offset(i, j), deltas.columns - column), scale);
            total = hn::Add(total, x.v[i][j]);
          });
          if (kHasPairs && row_pairs != nullptr) {
            x.StoreColumnPairs(deltas.data);  // They land on columns that have already been read.
            x.StoreRowPairs(row_pairs);
          } else {
            x.Store(deltas.data);
          }
        });
    hn::Store(total, d, bias_gradient + column);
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

void PairRows(const Block values, float* pairs) {
  for (int column = 0; column < values.columns; column += kWidth) {
    ForEachRowPair(values, column, [=](auto x) MYNA_INLINE_LAMBDA {
      x.ForEach([&](int i, int j)
                    MYNA_INLINE_LAMBDA { x.v[i][j] = hn::Load(d, values.data + x.Offset(i, j)); });
      x.StoreRowPairs(pairs);
    });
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

}  // namespace

const Kernels* TargetKernels() {
  static constexpr Kernels kKernels{
      .gather = Gather,
      .narrow = Narrow,
      .widen = Widen,
      .multiply = Multiply<Factors::kFloats>,
      .forward = Forward<Factors::kFloats>,
      .forward_last = ForwardLast,
      .backward_last = BackwardLast,
      .backward = Backward<Factors::kFloats>,
      .sum_blocks = SumBlocks,
      .multiply_pairs = kHasPairs ? Multiply<kPairsIfAny> : nullptr,
      .forward_pairs = kHasPairs ? Forward<kPairsIfAny> : nullptr,
      .backward_pairs = kHasPairs ? Backward<kPairsIfAny> : nullptr,
      .pair_rows = kHasPairs ? PairRows : nullptr,
      .pair_columns = kHasPairs ? PairColumns : nullptr,
      .quantize = kHasQuads ? Quantize : nullptr,
      .multiply_quads = kHasQuads ? MultiplyQuads : nullptr,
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
