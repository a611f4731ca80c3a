// What Myna stores beside the arrays that it writes, where their format has no place for it.
#pragma once

#include <string>

#include "core/format.h"

namespace myna {

/// Returns a JSON object of the columns' names, the action space and the rate.
std::string DescriptionOf(const Dataset& data);

/// Gives a document what DescriptionOf wrote. Names go to the series `observations` and `actions`,
/// if those are still as wide.
void ApplyDescription(const std::string& text, Document& document);

}  // namespace myna
