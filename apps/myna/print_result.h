#pragma once

#include "apps/runner/json.h"

namespace myna {

/// Prints a result on stdout, as JSON or as a table, and its warnings on stderr.
void PrintResult(const Json& result, bool json);

}  // namespace myna
