#include "plugins/common/control/matrix_options.h"

#include <cmath>
#include "core/error.h"
#include "core/formatted.h"
#include "plugins/common/control/linear_algebra.h"

namespace myna {

std::vector<double> VectorOption(const Table<>& given, int size, std::string_view key) {
  const auto values = given.values();
  if (values.size() == 1) return std::vector(size, values[0]);
  if (std::ssize(values) != size || (given.rows() > 1 && given.columns() > 1)) {
    throw InputError(
        Formatted("{} must be one number or a list of {}, but has {}.", key, size, values.size()));
  }
  return {values.begin(), values.end()};
}

Table<> WeightOption(const Table<>& given, int size, bool definite, std::string_view key) {
  Table<> matrix = given;
  if (given.columns() == 1) {
    matrix = {size, size};
    matrix.span().diagonal() = View(VectorOption(given, size, key));
  }
  RequireShape(matrix, size, size, key, "or a list of its diagonal, or a number");
  // With ones on its diagonal, the checks do not depend on the units.
  const Eigen::VectorXd units = matrix.view().diagonal().unaryExpr(
      [](double weight) { return weight != 0 ? 1 / std::sqrt(std::abs(weight)) : 1; });
  Table<> unit(units.asDiagonal() * matrix.view() * units.asDiagonal());
  if (!unit.view().isApprox(unit.view().transpose(), 1e-6)) {
    throw InputError(Formatted("{} must be symmetric.", key));
  }
  matrix = Table<>((matrix.view() + matrix.view().transpose()) / 2);
  unit = Table<>((unit.view() + unit.view().transpose()) / 2);
  const double least = SymmetricEigenvalues(unit.view()).values().front();
  if (definite ? least <= 1e-14 : least < -1e-12 * size) {
    throw InputError(Formatted("{} must be positive {}definite, but has the eigenvalue {:.4g}.",
                               key, definite ? "" : "semi",
                               SymmetricEigenvalues(matrix.view()).values().front()));
  }
  return matrix;
}

void RequireShape(const Table<>& given, int rows, int columns, std::string_view key,
                  std::string_view why) {
  if (given.rows() == rows && given.columns() == columns) return;
  throw InputError(Formatted("{} must be {} by {} ({}), but is {} by {}.", key, rows, columns, why,
                             given.rows(), given.columns()));
}

Table<> Scalar(double value) { return Table<>(Eigen::Matrix<double, 1, 1>(value)); }

}  // namespace myna
