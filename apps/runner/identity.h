// What makes two sets of resolved options the same run.
#pragma once

#include <optional>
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

/// Returns the options without the checksums of code.
Config WithoutCode(const Config& config);

/// Returns a key that makes `config` another run than the stored one, or nothing. Code counts only
/// where the stored run has its checksum, and `config` does not say "any".
std::optional<std::string> RunDifference(const Config& stored, const Config& config);

/// Returns what to record when a stored run goes on under `config`: its present paths and code, but
/// all else as it was written, since its result has a checksum of that.
Config Continued(const Config& stored, const Config& config);

/// Returns a text that is the same for any two configs that have no RunDifference, and rarely else.
std::string Outline(const Config& config);

}  // namespace myna
