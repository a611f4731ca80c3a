#pragma once

#include <optional>

#include "core/config.h"

namespace myna {

/// Returns the options that `given` resolved to in format version 1, from those that it resolves to
/// now. Runs and studies that were stored then go on under them.
Config UnderFormerDefaults(const Config& given, Config resolved);

/// Version 1 chose policy.zero_at_origin by a test that now and then gave the other answer. Returns
/// those former options with that, unless `given` sets it.
std::optional<Config> WithOtherPin(const Config& given, Config former);

}  // namespace myna
