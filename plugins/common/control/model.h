#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/rollout.h"
#include "core/settable_state.h"

namespace myna {

/// Probes a system, and controllers on it, at any states. The dynamics are nominal: every random
/// disturbance is at its middle value. Each row of an argument is a value of the field "state", and
/// a row that is or becomes too large comes back infinite.
class Model {
 public:
  /// @throws MismatchError, ending in `remedy`, if the context's system cannot be probed.
  Model(const Context& context, std::string_view remedy);
  static bool Fits(const Context& context);

  const System& system() const { return system_; }
  int size() const { return state_.size; }
  /// Picks x out of a row of fields.
  const Columns& state() const { return state_; }

  struct Labelled {
    Table<> observations;
    Table<> states;  ///< All the fields.
    Table<> actions;
  };
  /// Returns what the system shows at x, and the driver's clipped action. The driver is the policy
  /// if it has one, and otherwise the expert.
  Labelled Label(const Driver& driver, MatrixView x) const;
  /// Returns f(x, u), where u is first clipped.
  Table<> Next(MatrixView x, MatrixView u) const;
  /// Returns f(x, π(x)).
  Table<> Next(const Driver& driver, MatrixView x) const;

  /// Whether the origin is observed as zero, and the expert holds it with zero action.
  bool RestsAtOrigin(const Expert& expert) const;
  /// Returns the first states of the episodes.
  Table<> Starts(const Episodes& episodes) const;
  /// Returns the typical size of each coordinate of a start.
  std::vector<double> StartSizes() const;
  /// Returns the states of the trajectories at which an action was taken.
  Table<> Visited(const std::vector<Trajectory>& trajectories) const;

 private:
  void ForEachBatch(MatrixView x,
                    const std::function<void(Batch&, Eigen::Index first)>& visit) const;
  void Act(const Driver& driver, const Batch& batch, MatrixSpan actions) const;
  void Step(Batch& batch, MatrixView x, MatrixView u, MatrixSpan next) const;

  const System& system_;
  const SettableState& settable_;
  Columns state_;
};

/// Returns each column's root mean square, or 1 for a column of zeros: the size of a typical state.
std::vector<double> TypicalSizes(MatrixView x);

/// Returns the Jacobian of a map at x, outputs by inputs, by central differences of the given
/// steps.
Table<> Jacobian(const std::function<Table<>(MatrixView)>& map, VectorView x, VectorView steps);

}  // namespace myna
