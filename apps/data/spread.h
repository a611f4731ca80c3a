#pragma once

#include <vector>

#include "core/dataset.h"

namespace myna {

/// Returns up to about `most` rows of the observations or actions, from all through the data.
Table<> SampleRows(const Dataset& data, Table<> Trajectory::* part, int most);

/// Where a column's values lie, by measures that a few wild ones do not move.
struct Spread {
  double median;
  double reach;  ///< Nine tenths of the values are within this of the median.
};

/// Enough rows to measure one.
inline constexpr int kSpreadRows = 2000;

/// Returns that of some values, whose reach takes in `share` of them.
Spread SpreadOf(Eigen::ArrayXd values, double share = 0.9);

/// Returns that of each column, from a sample.
std::vector<Spread> SpreadsOf(const Dataset& data, Table<> Trajectory::* part);

}  // namespace myna
