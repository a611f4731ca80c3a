#pragma once

#include <cstdint>
#include <vector>

#include "core/dataset.h"

namespace myna {

struct WildReading {
  double distance;  ///< From its column's median.
  size_t episode;
  int64_t step;
};

/// Returns, for each column of the observations or the actions, the cells that lie far beyond all
/// its other values, as a sentinel does.
std::vector<std::vector<WildReading>> FindWildReadings(const Dataset& data,
                                                       Table<> Trajectory::* part);

/// Takes out the steps that have one, with a note, where they are too few and too scattered to be
/// part of the task. One such step could outweigh all the others in a fit.
void DropWildSteps(Dataset& data);

}  // namespace myna
