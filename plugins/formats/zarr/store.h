#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "core/format.h"

namespace myna {

/// The files of a Zarr store, by their paths in it. Each function returns a file's bytes.
using Store = std::map<std::string, std::function<std::string()>, std::less<>>;

/// Lists a folder or a zip. One folder that holds all else in a zip is taken as its root.
Store OpenStore(const DataSource& source);

/// Whether a file of this name describes an array or a group.
bool IsMetadata(const std::filesystem::path& file);

}  // namespace myna
