#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "plugins/common/storage/numpy_arrays.h"

namespace myna {

/// Returns the arrays of a .npz file, by their names without ".npy".
/// @throws std::runtime_error if it is damaged.
std::map<std::string, NumpyArray> ReadNpz(const std::filesystem::path& path);

/// Writes .npy files, given by the same names.
void WriteNpz(const std::filesystem::path& path, const std::map<std::string, std::string>& files);

}  // namespace myna
