#pragma once

#include <string>

#include "apps/runner/json.h"

namespace myna {

/// Put the findings of StabilityAnalysis::Search and of Replay into words and tables.
std::string FormatStability(const Json& findings);
std::string FormatReplay(const Json& findings);

}  // namespace myna
