#pragma once

#include <string>
#include <vector>

namespace myna {

using TextRows = std::vector<std::vector<std::string>>;

/// Lays rows out in columns, indented by two spaces. Columns from `first_right` on align right.
std::string FormatTable(const TextRows& rows, size_t first_right = -1);

}  // namespace myna
