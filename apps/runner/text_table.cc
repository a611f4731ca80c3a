#include "apps/runner/text_table.h"

#include <algorithm>

#include "core/formatted.h"

namespace myna {

std::string FormatTable(const TextRows& rows, size_t first_right) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t j = 0; j < row.size(); ++j) {
      const std::string padding(widths[j] - row[j].size(), ' ');
      line += j < first_right ? Formatted("  {}{}", row[j], padding)
                              : Formatted("  {}{}", padding, row[j]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace myna
