#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "plugins/common/stability/course.h"

namespace myna {

/// A controller on a system's nominal dynamics, x' = F(x), with the landmarks that analyses share.
/// None of them depends on the units or the zeros of the state.
class ClosedLoop {
 public:
  /// A policy's loop takes the expert's as its `reference`, if there is one, and shares its sizes.
  ClosedLoop(const Model& model, const Driver& driver, const ClosedLoop* reference = nullptr);

  const Model& model() const { return model_; }
  const Driver& driver() const { return driver_; }
  int size() const { return model_.size(); }
  Table<> Next(MatrixView x) const { return model_.Next(driver_, x); }
  /// Returns ∂F/∂x, with each coordinate in units of its size.
  Table<> JacobianAt(VectorView x) const;

  /// The start in the middle of them all.
  VectorView middle() const { return View(middle_); }
  /// The spread of each coordinate over the starts; or, if it has none, how far it first moves.
  VectorView sizes() const { return View(sizes_); }
  /// The same, but infinite for a coordinate that has no goal. That is a parameter, which never
  /// changes; or a cyclic one, on which nothing depends, such as a cruising car's position.
  VectorView goal_sizes() const { return View(goal_sizes_); }
  /// Returns the coordinates that do have one.
  std::vector<int> WithGoals() const;
  /// Whether some parameter differs between starts.
  bool has_parameters() const { return has_parameters_; }

  /// Returns the norm of a difference of states, with each coordinate in units of its size.
  template <class Vector>
  double Norm(const Vector& difference) const {
    return difference.cwiseQuotient(sizes()).norm();
  }
  /// Returns that in typical starts: the root mean square of the coordinates.
  template <class Vector>
  double Length(const Vector& difference) const {
    return Norm(difference) / std::sqrt(size());
  }
  /// Returns a random vector shaped like `sizes()`, whose Length is `share`.
  Table<> Displacement(Random& random, double share) const;

  /// A fixed point of F: that nearest the reference's, or else that to which the starts lead. Each
  /// parameter is at its middle. If none is found, the middle start.
  VectorView equilibrium() const { return View(equilibrium_); }
  bool has_equilibrium() const { return has_equilibrium_; }
  /// Whether F is all there is to the loop, which it is not for an expert with memory.
  bool memoryless() const { return memoryless_; }
  /// Whether the starts lead to the equilibrium, and the loop converges exponentially there.
  bool Attracts() const;
  /// Returns the eigenvalues of ∂F/∂x at the equilibrium, largest first, for the coordinates that
  /// have a goal. There are none for discrete actions, or an expert with memory.
  std::vector<std::complex<double>> Poles() const;
  bool HasUnstablePole() const;

 private:
  void MeasureSizes(MatrixView starts);
  void FindCyclic(MatrixView starts);
  void FindParameters(const std::vector<Course>& courses);
  void FindEquilibrium(const std::vector<Course>& courses, const ClosedLoop* reference);
  bool Solve(VectorView guess);
  Table<> PreciseNext(MatrixView x) const;

  const Model& model_;
  Driver driver_;
  std::shared_ptr<const Policy> precise_;  // The policy in double.
  std::vector<double> middle_;
  std::vector<double> sizes_;
  std::vector<double> goal_sizes_;
  std::vector<double> equilibrium_;
  bool has_parameters_ = false;
  bool has_equilibrium_ = false;
  bool memoryless_ = true;
  bool approached_ = false;
};

/// Whether the loop is unstable at an equilibrium where it ought not to be. `expert` may be null.
bool IsUnstable(const ClosedLoop& loop, const ClosedLoop* expert);

}  // namespace myna
