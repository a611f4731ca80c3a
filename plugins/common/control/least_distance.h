#pragma once

#include <cstdint>

#include "core/matrix.h"

namespace myna {

enum class Solution : uint8_t { kOptimal, kInfeasible, kUnconverged };

/// Writes the w of least norm with  low ≤ rows · w ≤ high.  Any strictly convex quadratic program
/// takes this form once its Hessian is factored.
///
/// The method is the dual active set of Goldfarb and Idnani (1983), which ends at the exact
/// optimum. A limit may be infinite, and one that does not bind has no effect whatever its size.
/// Each holds to within its `tolerances`, so scaling a row changes nothing.
Solution SolveLeastDistance(MatrixView rows, VectorView low, VectorView high, VectorView tolerances,
                            VectorSpan w);

}  // namespace myna
