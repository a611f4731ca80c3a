#pragma once

#include <optional>
#include <vector>

#include "plugins/common/stability/closed_loop.h"

namespace myna {

/// Returns, for each real action, the change from `u` that moves the next state from `x` by about
/// one of the loop's sizes; or half its range, if that is less.
std::vector<double> ActionUnits(const ClosedLoop& loop, VectorView x, VectorView u);

/// Returns the state that the plant can be held at with the highest reward, by a local search from
/// `start`, whose parameters it keeps. Where rewards do not decide, it is the one nearest the
/// middle start. Returns nothing if it finds none. The loop gives the sizes, and a first action.
std::optional<std::vector<double>> BestEquilibrium(const ClosedLoop& loop, VectorView start);

}  // namespace myna
