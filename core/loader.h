#pragma once

#include <filesystem>

#include "core/plugin.h"

namespace myna {

/// Loads the plugin in `file` for the life of the process, and checks that it was built for this
/// Myna as the given kind, under the file's name. A library that throws or crashes in a static
/// initializer takes the process with it, so with `probe` a child process loads it first.
/// @throws InputError, naming the file and the cause.
const Manifest& LoadPlugin(const std::filesystem::path& file, Kind kind, bool probe);

/// What that child process does.
[[noreturn]] void TryPluginAndExit(const std::filesystem::path& file, Kind kind);

/// Returns the folder of the plugins that came with this Myna.
std::filesystem::path InstalledPlugins();

/// Returns the folder that holds this Myna's bin, lib, include and share.
inline std::filesystem::path InstallPrefix() {
  return InstalledPlugins().parent_path().parent_path().parent_path();
}

}  // namespace myna
