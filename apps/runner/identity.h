// What makes two sets of resolved options the same run.
#pragma once

#include <string>

#include "core/config.h"

namespace myna {

/// Returns the options without the paths of files that a `checksum` beside them stands for, so that
/// moving those files changes nothing.
Config Portable(Config config);

/// Returns the options with each such path that no longer exists replaced, if its tail is found in
/// or above the folder of the file that the options came from. The checksum then vouches for it.
Config Relocated(Config config);

/// Returns 16 hex digits that stand for the portable options, on any machine.
std::string Fingerprint(const Config& config);

}  // namespace myna
