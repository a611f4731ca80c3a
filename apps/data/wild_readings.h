#pragma once

#include <cstdint>
#include <vector>

#include "apps/data/spread.h"
#include "core/dataset.h"

namespace myna {

struct WildReading {
  double value;
  double distance;  ///< From its column's median.
  size_t episode;
  int64_t step;
  /// Whether it cannot be part of the task: it is a usual code for a missing value, or one of a few
  /// scattered ones.
  bool spurious = false;
};

struct WildColumn {
  Spread usual;  ///< Of the values that are not a code.
  std::vector<WildReading> readings;
};

/// Returns, for each column of the observations or the actions, the cells that lie far beyond all
/// its other values, as a spike or a code for a missing value does.
std::vector<WildColumn> FindWildReadings(const Dataset& data, Table<> Trajectory::* part);

/// Takes out the steps that have a spurious one, with a note. One such step could outweigh all the
/// others in a fit.
void DropWildSteps(Dataset& data);

}  // namespace myna
