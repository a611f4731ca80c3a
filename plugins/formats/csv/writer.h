#pragma once

#include <filesystem>

#include "core/dataset.h"

namespace myna {

/// Writes a row for each step, and one more for each last observation. A path that ends in .tsv
/// gets tabs.
void WriteTable(const Dataset& data, const std::filesystem::path& path);

}  // namespace myna
