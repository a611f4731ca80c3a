#pragma once

#include <filesystem>
#include <string_view>

namespace myna {

/// Returns the bytes that this process may use: the least of the machine's memory, its control
/// group's limit and its own address-space limit.
double MemoryLimit();

/// Returns the least memory limit of this process's control groups and those above them, under
/// version 1 or 2; or infinity. /proc and /sys are sought in `root`.
double ControlGroupLimit(const std::filesystem::path& root);

/// Call this before allocating something whose size the user chose. `cause` names the options.
/// @throws InputError if `bytes` cannot fit.
void RequireMemory(double bytes, std::string_view cause);

}  // namespace myna
