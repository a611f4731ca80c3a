#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/dataset.h"

namespace myna {

/// Holds the number of discrete actions, or 0 for real ones, where the actions alone would mislead.
inline constexpr const char* kChoicesColumn = "myna_choices";

/// Writes a row for each step, and one more for each last observation. A path that ends in .tsv
/// gets tabs. Returns notes on what a table cannot hold.
std::vector<std::string> WriteTable(const Dataset& data, const std::filesystem::path& path);

}  // namespace myna
