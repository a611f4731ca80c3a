#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace myna {

/// Returns a file's bytes. @throws InputError if it cannot be read, or is larger than `limit`.
std::string ReadFile(const std::filesystem::path& file, size_t limit);

/// Replaces a file with the given pieces. Whenever the process or the machine stops, the path holds
/// all of the old bytes or all of the new. One writer at a time.
/// @throws std::system_error, and leaves the old file, if the disk is full or read-only.
void ReplaceFile(const std::filesystem::path& file, std::span<const std::string_view> pieces);
void ReplaceFile(const std::filesystem::path& file, std::string_view bytes);

}  // namespace myna
