#pragma once

#include <span>

#include "core/trajectory.h"

namespace myna {

/// Returns the lag beyond which no observation's autocorrelation exceeds 1/e in size, to within
/// 5%. For a chain whose correlations decay as exp(−k / τ), that is τ.
double CorrelationTime(std::span<const Trajectory> episodes);

}  // namespace myna
