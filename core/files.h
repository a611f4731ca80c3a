#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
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

/// Put this anywhere in a file that can be made again, such as in a comment, and pass the bytes
/// through Sealed. Myna then knows the file as its own for as long as nobody edits it.
inline constexpr std::string_view kSeal = "myna-crc32:00000000";

/// Returns the bytes with their checksum in their first kSeal, if they have one.
std::string Sealed(std::string bytes);

/// Call this before the work whose result is to go to `file`. The file may be replaced if its seal
/// is intact, or if it has none and `is_ours` says so of its bytes, or with `force`.
/// @throws InputError, naming --force, if it exists and may not be replaced, or is a folder.
void RequireReplaceable(const std::filesystem::path& file, bool force,
                        const std::function<bool(std::string_view bytes)>& is_ours = {});

}  // namespace myna
