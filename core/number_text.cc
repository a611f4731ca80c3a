#include "core/number_text.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>

namespace myna {

std::string_view Trim(std::string_view text, std::string_view blanks) {
  const size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos
             ? ""
             : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

bool NaturallyBefore(const std::string& a, const std::string& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

std::optional<double> ParseNumber(std::string_view text, char mark) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string with_point;
  if (mark != '.') {
    if (text.find('.') != std::string_view::npos) return std::nullopt;  // It may mark thousands.
    with_point = text;
    std::ranges::replace(with_point, mark, '.');
    text = with_point;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace myna
