#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "core/matrix.h"

namespace myna {

/// Returns a finite square matrix's eigenvalues, largest modulus first. It is balanced first, so
/// the units of its rows and columns do not matter.
std::vector<std::complex<double>> Eigenvalues(MatrixView a);
/// Returns the largest modulus of a square matrix's eigenvalues.
double SpectralRadius(MatrixView a);
/// Returns the largest singular value.
double OperatorNorm(MatrixView a);
/// Returns the eigenvalues of a symmetric matrix, as one rising row.
Table<> SymmetricEigenvalues(MatrixView a);
/// Returns the symmetric root of a symmetric matrix, whose negative eigenvalues count as zero.
Table<> SymmetricRoot(MatrixView a);
/// Returns the x of least norm among those that minimise ‖a x − b‖.
Table<> SolveLeastSquares(MatrixView a, MatrixView b);

/// Returns orthonormal rows that span the x with a x = 0, for an `a` of order 1 that is known to
/// about six digits.
Table<> NullSpace(MatrixView a);

/// Returns the solution X of  AᵀXA − X + Q = 0,  or nothing if A is not stable.
std::optional<Table<>> SolveLyapunov(MatrixView a, MatrixView q);

struct Regulator {
  Table<> value;  ///< P: the cost to go is xᵀPx.
  Table<> gain;   ///< K: the action is K x.
};

/// Returns the stabilizing solution of the discrete algebraic Riccati equation
///   P = AᵀPA − AᵀPB (R + BᵀPB)⁻¹ BᵀPA + Q,
/// for Q positive semidefinite and R positive definite.
/// @throws MismatchError if (A, B) is not stabilizable, or Q does not see an unstable mode.
Regulator SolveRiccati(MatrixView a, MatrixView b, MatrixView q, MatrixView r);

}  // namespace myna
