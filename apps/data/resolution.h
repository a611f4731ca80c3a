// How finely recorded numbers can be trusted, in their own units and whatever their zeros.
#pragma once

#include "core/dataset.h"

namespace myna {

/// The share of a step's usual change that a miss must exceed, beyond rounding and noise.
inline constexpr double kSlack = 2e-3;

/// Returns each observation's mean change in a step, without the few that a wild reading makes.
Eigen::ArrayXd UsualChanges(const Dataset& data);

/// Returns the step to which values were rounded: by float32, or to some decimal places or
/// significant digits. It is 0 for full doubles, for whole numbers, and for a few distinct values.
double RoundingOf(Eigen::ArrayXd values);

/// Returns the step of an even grid that values lie on, as a sensor's counts do in any unit; or 0.
double GridOf(Eigen::ArrayXd values);

}  // namespace myna
