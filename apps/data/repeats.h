#pragma once

#include <vector>

#include "core/dataset.h"

namespace myna {

/// Returns, for each episode, the first that has the same observations and actions, which may be
/// itself. A copy may have been rounded to a thousandth of each column's spread, or cut short after
/// ten steps or more.
std::vector<int> Originals(const Dataset& data);

}  // namespace myna
