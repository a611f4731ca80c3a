#pragma once

#include <cmath>
#include <vector>

#include "core/metric.h"
#include "plugins/common/control/model.h"

namespace myna {

/// A controller on a system's nominal dynamics, x' = F(x), with the landmarks that analyses share.
class ClosedLoop {
 public:
  ClosedLoop(const Model& model, const Driver& driver);

  const Model& model() const { return model_; }
  int size() const { return model_.size(); }
  Table<> Next(MatrixView x) const { return model_.Next(driver_, x); }
  /// Returns ∂F/∂x, by differences wide enough for a policy in float.
  Table<> JacobianAt(VectorView x) const;

  /// The typical size of each coordinate of a start.
  VectorView sizes() const { return View(sizes_); }
  /// Returns the length of a difference of states, in typical starts. No choice of units changes
  /// it.
  template <class Vector>
  double Length(const Vector& difference) const {
    return difference.cwiseQuotient(sizes()).norm() / std::sqrt(size());
  }
  /// Returns how far x is from the equilibrium, likewise.
  double Distance(const VectorView& x) const { return Length(x - equilibrium()); }
  /// Returns a random vector shaped like `sizes()`, whose Length is `share`.
  Table<> Displacement(Random& random, double share) const;

  /// A fixed point of F: the origin if that is one, and otherwise what Newton's method finds from
  /// there, or from where the loop takes it. If there is none, the origin.
  VectorView equilibrium() const { return View(equilibrium_); }
  bool has_equilibrium() const { return has_equilibrium_; }

 private:
  bool Solve(Table<> x);

  const Model& model_;
  Driver driver_;
  std::vector<double> sizes_;
  std::vector<double> equilibrium_;
  bool has_equilibrium_ = false;
};

/// A metric that probes the closed loop at any states.
class ProbingMetric : public LoopMetric {
 protected:
  explicit ProbingMetric(const Context& context) : model_(context, "Leave this metric out.") {}

  const Model& model() const { return model_; }

 private:
  Model model_;
};

/// Returns at most the first `count` of the episodes.
Episodes FirstOf(const Episodes& episodes, int count);

/// Returns the middle value, or the upper of the two; NaN if there are none.
double Median(std::vector<double> values);

}  // namespace myna
