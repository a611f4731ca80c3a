#pragma once

#include <filesystem>

#include "core/loader.h"

namespace myna {

/// Returns the folder that holds this Myna's bin, lib, include and share.
inline std::filesystem::path InstallPrefix() {
  return InstalledPlugins().parent_path().parent_path().parent_path();
}

}  // namespace myna
