#pragma once

#include <optional>
#include <string_view>

namespace myna {

/// Returns `text` without these characters at its ends.
std::string_view Trim(std::string_view text, std::string_view blanks = " \t");

/// Reads a number that fills the text, such as "+1.5e3" or "nan", whose decimal mark is `mark`.
std::optional<double> ParseNumber(std::string_view text, char mark = '.');

}  // namespace myna
