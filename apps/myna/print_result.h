#pragma once

#include <span>
#include <string>

#include "apps/runner/json.h"

namespace myna {

/// Prints a warning on stderr.
void Warn(const std::string& warning);

/// Prints a result on stdout, as JSON or as a table.
void PrintResult(const Json& result, bool json);

/// Ends a command's output with the warnings that were not `shown` yet, and then the verdict,
/// unless that is in the JSON.
void PrintVerdict(const Json& result, bool json, std::span<const std::string> shown = {});

}  // namespace myna
