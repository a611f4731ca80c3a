#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/rollout.h"
#include "core/settable_state.h"
#include "plugins/common/control/start_region.h"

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

  /// Returns the reward for each step from x under u.
  std::vector<double> Rewards(MatrixView x, MatrixView u) const;

  /// Is shown the state after each step, from 1. Returns whether
  /// that run should go on. It is called from several threads at once, for different runs.
  using Watcher = std::function<bool(int run, int step, VectorView x, Ending ending)>;
  /// Runs the driver from each start, with no horizon, until its episode ends or `watch` stops it.
  /// An expert keeps its memory. `disturbances` has a stream for each run, or none for nominal
  /// runs.
  void Simulate(const Driver& driver, MatrixView starts, std::span<const Random> disturbances,
                const Watcher& watch) const;

  /// Returns the first states of the episodes.
  Table<> Starts(const Episodes& episodes) const;
  StartRegion Region() const { return MeasureStarts(system_, state_); }
  /// Returns the states of the trajectories at which an action was taken.
  Table<> Visited(const std::vector<Trajectory>& trajectories) const;

 private:
  void ForEachBatch(MatrixView x,
                    const std::function<void(Batch&, Eigen::Index first)>& visit) const;
  void Act(const Driver& driver, Labeler* labeler, const Batch& batch, MatrixSpan actions) const;
  void ActAfresh(const Driver& driver, const Batch& batch, MatrixSpan actions) const;
  void Step(Batch& batch, MatrixView x, MatrixView u, MatrixSpan next) const;

  const System& system_;
  const SettableState& settable_;
  Columns state_;
};

/// Returns the Jacobian of a map at x, outputs by inputs, by central differences of the given
/// steps.
Table<> Jacobian(const std::function<Table<>(MatrixView)>& map, VectorView x, VectorView steps);

}  // namespace myna
