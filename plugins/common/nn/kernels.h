// The vector routines that a network's passes are made of. Each exists once for each instruction
// set, and the best that the processor has is chosen at run time.
#pragma once

#include <cstddef>

#include "core/graph.h"

namespace myna::nn {

/// The widest vector, in floats. Rows are padded to a multiple of it.
inline constexpr int kLanes = 16;

/// Padded rows. The routines may read and write a row's padding, which stays finite.
struct Block {
  float* data;
  int rows;
  int columns;
  std::ptrdiff_t stride;

  float* operator[](std::ptrdiff_t row) const { return data + (row * stride); }
};

/// c = start + a b. Entry (i, k) of a is `a[i * a_row + k * a_step]`, so a may be transposed for
/// free. Every entry of c is summed in the same order, wherever it lies.
struct Product {
  const float* a;
  std::ptrdiff_t a_row;
  std::ptrdiff_t a_step;
  Block b;
  const float* start;           ///< Null for zero.
  std::ptrdiff_t start_stride;  ///< 0 repeats one row, as for a bias.
  Block c;
};

/// y = (x − shift) * scale + offset. Each array is padded with zeros.
struct Scaling {
  const float* shift;
  const float* scale;
  const float* offset;
};

/// One hidden layer's share of the backward pass over a tile.
struct Backward {
  Block outputs;  ///< Of the activation.
  Block deltas;   ///< Comes in as ∂loss/∂output, and becomes ∂loss/∂(the activation's input).
  float* bias_gradient;  ///< Gains the column sums of the new deltas.
};

struct Kernels {
  /// Scales row `rows[i]` of `from`, or row i if `rows` is null, into row i of `to`. It reads no
  /// padding from `from`, and zeroes that of `to`.
  void (*rescale)(const float* from, std::ptrdiff_t stride, const int* rows, Scaling scaling,
                  Block to);
  void (*multiply)(const Product& product);
  void (*activate)(Activation activation, Block values);
  void (*differentiate)(Activation activation, const Backward& layer);
  /// Adds the column sums of `values` to `sums`.
  void (*sum_columns)(Block values, float* sums);
  /// Adds `count` blocks that lie `spacing` floats apart, in order, into unpadded rows.
  void (*sum_blocks)(Block first, int count, std::ptrdiff_t spacing, float* sums);

  // These are null unless the processor multiplies bfloat16 faster than float32. A "pair" is two
  // bfloat16 numbers in the place of one float, adjacent along the axis that a product sums over.

  /// As `multiply`, where each entry of a and b is a pair.
  void (*multiply_pairs)(const Product& product);
  /// Pairs rows 2i and 2i + 1 into row i of `pairs`, which has the same stride.
  void (*pair_rows)(Block values, float* pairs);
  /// Pairs columns 2j and 2j + 1 into column j of `pairs`, which has the same stride.
  void (*pair_columns)(Block values, float* pairs);
};

const Kernels& BestKernels();

}  // namespace myna::nn
