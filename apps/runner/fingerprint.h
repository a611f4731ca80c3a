#pragma once

#include <format>
#include <string>

#include "core/random.h"
#include "core/toml.h"

namespace myna {

/// Returns 16 hex digits that stand for some options, on any machine.
inline std::string Fingerprint(const Config& config) {
  return std::format("{:016x}", Random(0, ToToml(config)).Bits());
}

}  // namespace myna
