#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/config.h"

namespace myna {

/// Whether the table at a dotted key is, or lies in, one called `arguments`. Its keys are then no
/// options but the user's own, and keep their letter case and their order.
bool HoldsUsersKeys(std::string_view key);

/// @throws InputError on broken TOML, a key given twice, or nesting deeper than 32.
Config ParseToml(std::string_view text, Config::Source source);

/// Parses a file of at most 64 MB. Paths in it are relative to its folder.
Config ReadToml(const std::filesystem::path& file);

/// Parses the KEY=VALUE of a command-line flag to a table that holds just that key. VALUE is TOML
/// or, failing that, a bare string. Paths in it are relative to the working folder.
Config ParseAssignment(std::string_view assignment, std::string_view flag);

/// Writes a table as a document that parses back to the same bits, keys in their order.
std::string ToToml(const Config& table);

/// Writes any value on one line.
std::string InlineToml(const Config& config);

}  // namespace myna
