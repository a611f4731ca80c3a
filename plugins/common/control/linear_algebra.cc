#include "plugins/common/control/linear_algebra.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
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

// Returns units d for the states, in powers of two, in which  D⁻¹AD,  D⁻¹GD⁻¹  and  DQD  have rows
// and columns of like size: Osborne's iteration, on the blocks of the symplectic matrix.
Eigen::VectorXd Balance(Matrix a, Matrix g, Matrix q) {
  constexpr int kSweeps = 100;
  Eigen::VectorXd units = Eigen::VectorXd::Ones(a.rows());
  a.diagonal().setZero();
  bool moved = true;
  for (int sweep = 0; sweep < kSweeps && moved; ++sweep) {
    moved = false;
    for (Eigen::Index i = 0; i < a.rows(); ++i) {
      // A side with no entries stands for the diagonal, which is of order 1.
      const auto side = [](double sum) { return sum > 0 ? sum : 1; };
      const double shrinking = side(a.row(i).lpNorm<1>() + g.row(i).lpNorm<1>());
      const double growing = side(a.col(i).lpNorm<1>() + q.row(i).lpNorm<1>());
      const double factor = std::exp2(std::trunc(std::log2(shrinking / growing) / 4));
      if (factor == 1 || !std::isnormal(factor)) continue;
      moved = true;
      units[i] *= factor;
      a.row(i) /= factor;
      a.col(i) *= factor;
      g.row(i) /= factor;
      g.col(i) /= factor;
      q.row(i) *= factor;
      q.col(i) *= factor;
    }
  }
  return units;
}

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

std::vector<std::complex<double>> Eigenvalues(MatrixView a) {
  const Matrix none = Matrix::Zero(a.rows(), a.rows());
  const Eigen::VectorXd units = Balance(a, none, none);
  const Matrix balanced = units.cwiseInverse().asDiagonal() * a * units.asDiagonal();
  const Eigen::VectorXcd found =
      Eigen::EigenSolver<Matrix>(balanced, /*computeEigenvectors=*/false).eigenvalues();
  std::vector<std::complex<double>> values(found.begin(), found.end());
  std::ranges::stable_sort(values, std::greater(), [](auto value) { return std::abs(value); });
  return values;
}

double SpectralRadius(MatrixView a) {
  if (!a.allFinite()) return std::numeric_limits<double>::infinity();
  return std::abs(Eigenvalues(a).front());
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

Table<> NullSpace(MatrixView a) {
  const Matrix m = a;
  const Symmetric solver(m.transpose() * m);
  const auto count = (solver.eigenvalues().array() < 1e-12).count();
  return Table<>(solver.eigenvectors().leftCols(count).transpose());
}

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
  // It is solved in units of its own choosing, so that the user's do not matter.
  const Eigen::VectorXd action_units = r.diagonal().cwiseSqrt().cwiseInverse();
  const Matrix unit_r = action_units.asDiagonal() * r * action_units.asDiagonal();
  Matrix unit_b = b * action_units.asDiagonal();
  const Eigen::VectorXd units = Balance(a, unit_b * unit_b.transpose(), q);
  const Eigen::VectorXd inverse = units.cwiseInverse();
  const Matrix unit_a = inverse.asDiagonal() * a * units.asDiagonal();
  unit_b = inverse.asDiagonal() * unit_b;
  if (const auto found =
          TryRiccati(unit_a, unit_b, units.asDiagonal() * q * units.asDiagonal(), unit_r)) {
    return {.value = Table<>(inverse.asDiagonal() * found->value.view() * inverse.asDiagonal()),
            .gain = Table<>(action_units.asDiagonal() * found->gain.view() * inverse.asDiagonal())};
  }
  if (TryRiccati(unit_a, unit_b, Matrix::Identity(a.rows(), a.rows()), unit_r)) {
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
