#pragma once

#include <string>

#include "apps/runner/json.h"

namespace myna {

/// Puts what StabilityAnalysis::AddPaper found into words and tables.
std::string FormatPaper(const Json& findings);

}  // namespace myna
