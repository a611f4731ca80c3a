#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace myna {

/// Returns `text` without these characters at its ends.
std::string_view Trim(std::string_view text, std::string_view blanks = " \t");

/// Whether `a` comes before `b` when runs of digits count as numbers, as run_2 does before run_10.
bool NaturallyBefore(const std::string& a, const std::string& b);

/// Reads a number that fills the text, such as "+1.5e3" or "nan", whose decimal mark is `mark`.
std::optional<double> ParseNumber(std::string_view text, char mark = '.');

}  // namespace myna
