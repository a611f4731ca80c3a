#pragma once

#include <string>
#include <string_view>

namespace myna {

/// Returns what a file is, as in "FILE is ...", if its first bytes show it to be something that
/// users bring by mistake; and otherwise "".
std::string KnownImpostor(std::string_view head);

}  // namespace myna
