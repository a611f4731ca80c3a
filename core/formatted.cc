#include "core/formatted.h"

namespace myna {

std::string FormattedWith(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace myna
