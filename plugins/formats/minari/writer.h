#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/dataset.h"

namespace myna {

/// Marks an episode whose last observation is only a copy of the one before, or whose rewards or
/// ending are only placeholders, so that Myna does not read them back as facts.
inline constexpr const char* kNoLastObservation = "myna_no_last_observation";
inline constexpr const char* kNoRewards = "myna_no_rewards";
inline constexpr const char* kNoEnding = "myna_no_ending";

/// Writes the folder of a dataset, and returns notes on what it had to fill in.
std::vector<std::string> WriteMinari(const Dataset& data, const std::filesystem::path& folder);

}  // namespace myna
