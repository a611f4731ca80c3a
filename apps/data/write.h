#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/format.h"
#include "core/registry.h"

namespace myna {

/// Returns the format in which to write `path`: `name`, or else the one that its extension calls
/// for.
/// @throws InputError if there is none that can be written.
std::unique_ptr<Format> FormatToWrite(const std::filesystem::path& path,
                                      const std::optional<std::string>& name,
                                      const Registry& registry);

/// Writes the whole of `path` or nothing, and returns the format's notes.
std::vector<std::string> WriteDataset(const Dataset& data, const Format& format,
                                      const std::filesystem::path& path);

}  // namespace myna
