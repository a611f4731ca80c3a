#pragma once

#include <string>

#include "apps/runner/json.h"
#include "core/formatted.h"

namespace myna {

/// Return a finding as a table shows it, or "none".
inline std::string Figure(const Json& json) {
  if (json.is_boolean()) return json.get<bool>() ? "yes" : "no";
  return json.is_null() ? "none" : Formatted("{:.4g}", NumberOf(json));
}
inline std::string Percent(const Json& json) {
  return json.is_null() ? "none" : Formatted("{:.3g}%", 100 * NumberOf(json));
}

}  // namespace myna
