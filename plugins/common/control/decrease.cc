#include "plugins/common/control/decrease.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace myna {

namespace {

Table<> RestState(const Certificate& certificate, Eigen::Index size) {
  Table<> rest(1, size);
  std::ranges::copy(certificate.rest_state(), rest.values().begin());
  return rest;
}

}  // namespace

Table<> Embed(const Certificate& certificate, MatrixView x) {
  Table<> z(x.rows(), certificate.size());
  certificate.Embed(x, z.span());
  return z;
}

Table<> Separations(const Certificate& certificate, MatrixView states) {
  const Table<> z = Embed(certificate, states);
  if (!certificate.incremental()) {
    return Table<>(z.view().rowwise() -
                   Embed(certificate, RestState(certificate, states.cols()).view()).view().row(0));
  }
  const MatrixView pairs(z.values().data(), z.rows() / 2, 2 * z.columns());
  return Table<>(pairs.leftCols(z.columns()) - pairs.rightCols(z.columns()));
}

Decrease MeasureDecrease(const Certificate& certificate, MatrixView states, MatrixView next,
                         VectorView sizes) {
  const Table<> before(Separations(certificate, states).view().rowwise().norm());
  const Table<> after(Separations(certificate, next).view().rowwise().norm());
  if (before.rows() == 0) return {.failing_share = std::nan(""), .worst_ratio = std::nan("")};
  constexpr double kResolution = 1e-5;
  const Table<> rest = RestState(certificate, states.cols());
  double counted = 0;
  double failing = 0;
  double worst = 0;
  for (Eigen::Index i = 0; i < before.rows(); ++i) {
    const Eigen::Index row = certificate.incremental() ? 2 * i : i;
    const Eigen::VectorXd apart =
        states[row] - (certificate.incremental() ? states[row + 1] : rest[0]);
    if (apart.cwiseQuotient(sizes).cwiseAbs().maxCoeff() <= kResolution) continue;
    const double ratio = std::isfinite(after[i][0]) && next[row].allFinite()
                             ? after[i][0] / before[i][0]
                             : std::numeric_limits<double>::infinity();
    ++counted;
    failing += ratio > certificate.rate() ? 1 : 0;
    worst = std::max(worst, ratio);
  }
  return {.failing_share = failing / std::max(counted, 1.0), .worst_ratio = worst};
}

}  // namespace myna
