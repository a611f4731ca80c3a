#pragma once

#include <span>
#include <vector>

#include "core/optimizer.h"

namespace myna {

/// Generalised advantage estimation (Schulman et al., 2016). `values` and `next_values` are the
/// critic's at each row's observation and next observation. A termination earns `absorbing` at
/// every later step, whereas a time-out or the end of the batch bootstraps from the true next
/// observation.
std::vector<double> Advantages(const Experience& experience, std::span<const double> rewards,
                               std::span<const double> values, std::span<const double> next_values,
                               double absorbing, double discount, double lambda);

}  // namespace myna
