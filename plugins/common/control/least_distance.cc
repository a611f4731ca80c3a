#include "plugins/common/control/least_distance.h"

#include <Eigen/Jacobi>
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace myna {
namespace {

using Vector = Eigen::VectorXd;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The limits that hold with equality, as the thin QR factors of their unit normals.
class ActiveSet {
 public:
  explicit ActiveSet(Eigen::Index size) : q_(size, size), r_(size, size) {}

  Eigen::Index size() const { return std::ssize(multipliers_); }

  /// Moves w by the least that gains `gap` along a unit normal and keeps the other limits, letting
  /// go of any whose multiplier falls to zero. Returns false if that cannot be done.
  bool Enforce(const Vector& normal, double gap, VectorSpan w) {
    constexpr double kDependent = 1e-12;
    double multiplier = 0;
    while (true) {
      const Eigen::Index k = size();
      Split(normal);
      const double length = across_.norm();
      shift_ = r_.topLeftCorner(k, k).triangularView<Eigen::Upper>().solve(along_);

      const double whole =
          k < q_.cols() && length > kDependent ? gap / (length * length) : kInfinity;
      double step = whole;
      Eigen::Index blocking = -1;
      for (Eigen::Index i = 0; i < k; ++i) {
        if (shift_[i] <= 0 || multipliers_[i] / shift_[i] >= step) continue;
        step = multipliers_[i] / shift_[i];
        blocking = i;
      }
      if (!std::isfinite(step)) return false;

      VectorSpan(multipliers_.data(), k) -= step * shift_;
      multiplier += step;
      if (std::isfinite(whole)) {
        w += step * across_;
        gap -= step * length * length;
      }
      if (blocking < 0) {
        q_.col(k) = across_ / length;
        r_.col(k).head(k + 1) << along_, length;
        multipliers_.push_back(multiplier);
        return true;
      }
      Drop(blocking);
    }
  }

 private:
  // Gram-Schmidt, twice, so that what is left is orthogonal however small it is.
  void Split(const Vector& normal) {
    along_.setZero(size());
    across_ = normal;
    for (int pass = 0; pass < 2; ++pass) {
      shift_.noalias() = q_.leftCols(size()).transpose().lazyProduct(across_);
      across_.noalias() -= q_.leftCols(size()).lazyProduct(shift_);
      along_ += shift_;
    }
  }

  void Drop(Eigen::Index index) {
    multipliers_.erase(multipliers_.begin() + index);
    for (Eigen::Index j = index; j < size(); ++j) r_.col(j).head(j + 2) = r_.col(j + 1).head(j + 2);
    for (Eigen::Index j = index; j < size(); ++j) {
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(r_(j, j), r_(j + 1, j));
      r_.middleCols(j, size() - j).applyOnTheLeft(j, j + 1, rotation.adjoint());
      q_.applyOnTheRight(j, j + 1, rotation);
    }
  }

  Eigen::MatrixXd q_;
  Eigen::MatrixXd r_;
  std::vector<double> multipliers_;
  Vector along_;
  Vector across_;
  Vector shift_;  // Of the multipliers, for a unit of the new one.
};

}  // namespace

Solution SolveLeastDistance(MatrixView rows, VectorView low, VectorView high, VectorView tolerances,
                            VectorSpan w) {
  const Vector norms = rows.rowwise().norm();
  ActiveSet active(w.size());
  Vector normal;
  w.setZero();
  for (Eigen::Index left = 10 * (rows.rows() + w.size()); left > 0 && w.allFinite(); --left) {
    Eigen::Index worst = -1;
    double gap = 0;  // Signed, along that row's unit normal.
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
      const double value = rows[i].dot(w);
      const double miss = std::clamp(value, low[i], high[i]) - value;
      if (std::abs(miss) <= tolerances[i]) continue;
      if (norms[i] == 0) return Solution::kInfeasible;
      if (std::abs(miss) <= std::abs(gap) * norms[i]) continue;
      gap = miss / norms[i];
      worst = i;
    }
    if (worst < 0) return Solution::kOptimal;
    normal = rows[worst] / std::copysign(norms[worst], gap);
    if (!active.Enforce(normal, std::abs(gap), w)) return Solution::kInfeasible;
  }
  return Solution::kUnconverged;
}

}  // namespace myna
