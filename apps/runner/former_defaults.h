#pragma once

#include "core/config.h"

namespace myna {

/// Returns the options that `given` resolved to in format version 1, from those that it resolves to
/// now. Runs and studies that were stored then go on under them.
Config UnderFormerDefaults(const Config& given, Config resolved);

}  // namespace myna
