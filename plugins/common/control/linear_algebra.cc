#include "plugins/common/control/linear_algebra.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <limits>

#include "core/error.h"
#include "core/formatted.h"

namespace myna {
namespace {

using Matrix = Eigen::MatrixXd;
using Symmetric = Eigen::SelfAdjointEigenSolver<Matrix>;

// Each doubling squares the horizon's power of A, so these reach any rate that a double can tell
// from 1.
constexpr int kDoublings = 56;

Matrix Solve(const Matrix& a, const Matrix& b) {
  return a.completeOrthogonalDecomposition().solve(b);
}
Matrix SolveSquare(const Matrix& a, const Matrix& b) { return a.partialPivLu().solve(b); }

// The structure-preserving doubling algorithm (Chu, Fan and Lin, 2005): after k steps, h is the
// cost to go of a horizon of 2^k, and a is the optimal loop's transition over it.
std::optional<Regulator> TryRiccati(const Matrix& a0, const Matrix& b, const Matrix& q,
                                    const Matrix& r) {
  Matrix a = a0;
  Matrix g = b * SolveSquare(r, b.transpose());
  Matrix h = q;
  for (int k = 0; k < kDoublings && a.norm() > 1e-30; ++k) {
    const Matrix w = Matrix::Identity(a.rows(), a.rows()) + g * h;
    const Matrix wa = SolveSquare(w, a);
    h += a.transpose() * h * wa;
    g += a * SolveSquare(w, g) * a.transpose();
    a *= wa;
  }
  h = (h + h.transpose()).eval() / 2;
  const Matrix gain = -SolveSquare(r + b.transpose() * h * b, b.transpose() * h * a0);
  if (!h.allFinite() || SpectralRadius(Table<>(a0 + b * gain).view()) >= 1 - 1e-12)
    return std::nullopt;
  return Regulator{.value = Table<>(h), .gain = Table<>(gain)};
}

}  // namespace

double SpectralRadius(MatrixView a) {
  if (!a.allFinite()) return std::numeric_limits<double>::infinity();
  return Eigen::EigenSolver<Matrix>(Matrix(a), /*computeEigenvectors=*/false)
      .eigenvalues()
      .cwiseAbs()
      .maxCoeff();
}

double OperatorNorm(MatrixView a) {
  if (!a.allFinite()) return std::numeric_limits<double>::infinity();
  const Matrix m = a;
  return std::sqrt(
      std::max(SymmetricEigenvalues(Table<>(m.transpose() * m).view()).values().back(), 0.0));
}

Table<> SymmetricEigenvalues(MatrixView a) {
  return Table<>(Symmetric(Matrix(a), Eigen::EigenvaluesOnly).eigenvalues().transpose());
}

Table<> SymmetricRoot(MatrixView a) {
  const Symmetric solver{Matrix(a)};
  const Matrix scaled =
      solver.eigenvectors() * solver.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
  return Table<>(scaled * solver.eigenvectors().transpose());
}

Table<> SolveLeastSquares(MatrixView a, MatrixView b) { return Table<>(Solve(a, b)); }

std::optional<Table<>> SolveLyapunov(MatrixView a, MatrixView q) {
  if (SpectralRadius(a) >= 1) return std::nullopt;
  Matrix power = a;
  Matrix sum = q;  // Of (Aᵗ)ᵀ Q Aᵗ for t below 2^k.
  for (int k = 0; k < kDoublings && power.norm() > 1e-30; ++k) {
    sum += power.transpose() * sum * power;
    power *= power;
  }
  return Table<>((sum + sum.transpose()) / 2);
}

Regulator SolveRiccati(MatrixView a, MatrixView b, MatrixView q, MatrixView r) {
  if (auto regulator = TryRiccati(a, b, q, r)) return *std::move(regulator);
  if (TryRiccati(a, b, Matrix::Identity(a.rows(), a.rows()), r)) {
    throw MismatchError(
        "The cost does not see an unstable mode of system.a, so the cheapest controller "
        "leaves it unstable. Give that state a weight in system.q.");
  }
  throw MismatchError(
      Formatted("(system.a, system.b) is not stabilizable: A has spectral radius {:.4g}, and B "
                "cannot move one of "
                "its unstable modes, or moves it too little to compute with.",
                SpectralRadius(a)));
}

}  // namespace myna
