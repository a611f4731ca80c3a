#pragma once

#include <algorithm>
#include <vector>

#include "core/matrix.h"
#include "core/system.h"

namespace myna {

/// One episode of T steps. A diverged one stops before the step that diverged, so every number in
/// it is finite, unless its very start was not.
struct Trajectory {
  Table<> observations;  ///< T + 1 rows.
  Table<> states;        ///< T + 1 rows.
  Table<> actions;       ///< T rows: what was applied.
  Table<> labels;        ///< T rows, or none without an expert: what the expert would have applied.
  std::vector<double> rewards;
  Ending ending = Ending::kRunning;

  int steps() const { return static_cast<int>(rewards.size()); }
  /// False only in a Dataset.
  bool has_last_observation() const { return observations.rows() > steps(); }
  bool diverged() const { return ending == Ending::kDiverged; }
  /// Returns the state at time t. After its end, an episode stays at its last state.
  VectorView state(int t) const { return states[std::min(t, steps())]; }
};

}  // namespace myna
