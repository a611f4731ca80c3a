// A check of demonstrations against a system that cannot be set to their observations.
#pragma once

#include <vector>

#include "apps/data/check.h"
#include "apps/data/fixes.h"

namespace myna {

/// Fits Δx = A x + B u + c to short rollouts of the system under random actions, and asks whether
/// the data follow that far better after one of the fixes. Only observations that the actions
/// plainly move count, and a poor fit alone is no fault, since the data may be where the rollouts
/// were not.
///
/// Adds its findings, and returns whether it could tell: either it found a fault, or every action
/// fits far better than its opposite and no episode fits far worse than the rest.
bool CheckEffects(const Dataset& data, const System& system, std::vector<Fix> fixes,
                  std::vector<Finding>& findings);

}  // namespace myna
