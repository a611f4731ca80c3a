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

/// One number of each kind for each column, padded with zeros.
struct Scaling {
  const float* mean;
  const float* scale;
};

/// What becomes of a backward product, which is ∂loss/∂(a hidden layer's outputs). It is multiplied
/// by the activation's derivative to give the layer's deltas.
struct Chain {
  Activation activation;
  const float* outputs;  ///< The layer's, with the stride of the product.
  float* bias_gradient;  ///< Gains the column sums of the deltas.
  float* row_pairs;      ///< Used only in bfloat16.
};

/// A "pair" is two bfloat16 numbers in the place of one float, adjacent along the axis that a
/// product sums over. Row pairs join rows 2i and 2i + 1 in row i, and column pairs likewise. Both
/// keep the stride of the block that they come from.
struct Pairs {
  float* rows = nullptr;
  float* columns = nullptr;
};

struct Kernels {
  /// Takes row `rows[i]` of `from`, or row i if `rows` is null, and stores (x − mean) * scale in
  /// row i of `to`, and in `row_pairs` unless that is null. It reads no padding from `from`, and
  /// zeroes that of `to`.
  void (*gather)(const float* from, std::ptrdiff_t stride, const int* rows, Scaling scaling,
                 Block to, float* row_pairs);
  /// Convert between a block and unpadded rows of doubles.
  void (*narrow)(const double* from, std::ptrdiff_t stride, Block to);
  void (*widen)(Block from, double* to, std::ptrdiff_t stride);

  void (*multiply)(const Product& product);
  /// Stores the activation of the product, and each kind of its pairs that has a place.
  void (*forward)(const Product& product, Activation activation, Pairs pairs);
  /// Stores product * scale + mean, rounding twice so that the mean can cancel it exactly, for a
  /// bias as the start and a row-major a. Entry (k, j) of b lies at row k / 4, column 4 j + k % 4.
  /// So a vector spans four terms of each sum, and few of its lanes idle where there are few
  /// outputs.
  void (*forward_last)(const Product& product, Scaling scaling);
  /// Starts the backward pass: multiplies each column by its scale in place, and adds the column
  /// sums to `bias_gradient`. Unless `row_pairs` is null, it stores pairs as `backward_pairs` does.
  void (*backward_last)(Block deltas, const float* scale, float* bias_gradient, float* row_pairs);
  /// Stores the deltas.
  void (*backward)(const Product& product, const Chain& chain);
  /// Adds `count` blocks that lie `spacing` floats apart, in order, into unpadded rows.
  void (*sum_blocks)(Block first, int count, std::ptrdiff_t spacing, float* sums);

  // These are null unless the processor multiplies bfloat16 faster than float32.

  /// As `multiply` and `forward`, where each entry of a and b is a pair.
  void (*multiply_pairs)(const Product& product);
  void (*forward_pairs)(const Product& product, Activation activation, Pairs pairs);
  /// As `backward`, likewise. It stores the deltas as column pairs, and as row pairs.
  void (*backward_pairs)(const Product& product, const Chain& chain);
  void (*pair_rows)(Block values, float* pairs);
  void (*pair_columns)(Block values, float* pairs);

  // A "quad" is likewise four bytes. These are null unless the processor multiplies them natively.

  /// Rounds rows that are not negative to column quads of 0 to 255, in place. `steps` gets what 1
  /// stands for in each row.
  void (*quantize)(Block values, float* steps);
  /// Stores max(floor, (a b) * step * scale + mean), where a is from `quantize`, b holds row quads
  /// of −127 to 127, and there is no start.
  void (*multiply_quads)(const Product& product, const float* steps, Scaling scaling, float floor);
};

const Kernels& BestKernels();

}  // namespace myna::nn
