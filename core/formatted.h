#pragma once

#include <format>
#include <string>
#include <string_view>

namespace myna {

std::string FormattedWith(std::string_view pattern, std::format_args arguments);

/// As std::format, whose engine would add two seconds to compiling every source that calls it.
template <class... Arguments>
std::string Formatted(std::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return FormattedWith(pattern.get(), std::make_format_args(arguments...));
}

}  // namespace myna
