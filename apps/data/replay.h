#pragma once

#include <optional>
#include <vector>

#include "core/dataset.h"
#include "core/settable_state.h"
#include "core/system.h"

namespace myna {

/// Takes single recorded steps again, each from its own observation.
class Replay {
 public:
  /// Returns nothing if the system's state cannot be recovered from the data's observations, or if
  /// the data lack real-valued actions. Discrete ones can all be tried.
  static std::optional<Replay> For(const System& system, const Dataset& data);

  struct Step {
    /// The largest miss of an observation, in units of its usual change in a step, or of this
    /// step's if that is larger; 0 if every miss is within rounding and the system's noise, or if
    /// the next observation was not recorded.
    double miss = 0;
    double error = 0;  ///< The largest miss, in the observations' own units.
    double reward = 0;
    bool terminated = false;
    /// Its observation does not give the state, as when part of it is clipped.
    bool skipped = false;
    bool compared = false;  ///< With a recorded next observation.
  };
  /// Returns each episode's steps. The data may have been edited since For.
  std::vector<std::vector<Step>> Run(const Dataset& data) const;
  /// Whether an episode could begin with this observation.
  bool CouldStart(VectorView observation) const;

 private:
  /// Measures the noise on a sample of steps whose states are known.
  Replay(const System& system, const SettableState& settable, const Dataset& data,
         const Table<>& observations, const Table<>& actions);

  /// Returns a batch of one slot a row, after a step.
  std::unique_ptr<Batch> Take(MatrixView observations, MatrixView actions, Random random) const;

  const System& system_;
  const SettableState& settable_;
  Table<> fallback_;  // A state to step in place of one that is not known.
  Table<> starts_;    // The least of each observation, and the most.
  Table<> noise_;
};

}  // namespace myna
