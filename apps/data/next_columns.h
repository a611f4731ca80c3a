// Columns that hold another's value one step later. As inputs, they would leak the future.
#pragma once

#include <string>
#include <vector>

#include "apps/data/catalog.h"

namespace myna {

/// Removes the picks that are named as the next value of another, as obs_a_next, obs_next_a and
/// obs_a_prime are of obs_a, but for those in `kept`. Returns those that it removed.
std::vector<Pick> RemoveNextColumns(std::vector<Pick>& picks, const std::vector<Pick>& kept = {});

/// Returns the next value of each pick, or none if any lacks one that is not itself among them.
std::vector<Pick> NextColumnsOf(const std::vector<Pick>& picks, const Catalog& catalog);

}  // namespace myna
