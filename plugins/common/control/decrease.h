// A certificate's decrease condition on sampled states. For an incremental certificate rows 2i and
// 2i + 1 are a pair (x, y); otherwise each row is an x, and y is its rest state.
#pragma once

#include "core/certificate.h"

namespace myna {

Table<> Embed(const Certificate& certificate, MatrixView x);

/// Returns z(x) − z(y) for each pair. Its norm is √V(x, y).
Table<> Separations(const Certificate& certificate, MatrixView states);

struct Decrease {
  double failing_share;
  double worst_ratio;  ///< Of √V after a step to √V before it.
};

/// `sizes` are those of a typical start. Pairs closer than 1e-5 of each are left out, since there a
/// policy's rounding error decides.
Decrease MeasureDecrease(const Certificate& certificate, MatrixView states, MatrixView next,
                         VectorView sizes);

}  // namespace myna
