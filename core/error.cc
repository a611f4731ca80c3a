#include "core/error.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include "core/formatted.h"

namespace myna {
namespace {

// The fewest insertions, deletions and replacements that turn a into b, whatever the letter case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j]));
      const size_t best = std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j + 1] + 1});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string Suggest(std::string_view given, std::span<const std::string> valid) {
  if (valid.empty()) return "There are none to choose from.";
  const auto distance = [&](const std::string& name) {
    const size_t edits = EditDistance(given, name);
    return edits == 2 && std::ranges::is_permutation(given, name) ? 1 : edits;  // Swapped letters.
  };
  const std::string& nearest = *std::ranges::min_element(valid, {}, distance);
  if (2 * distance(nearest) < std::max(given.size(), nearest.size())) {
    return Formatted("Did you mean \"{}\"?", nearest);
  }
  std::string list;
  for (const std::string& name : valid) list += (list.empty() ? "" : ", ") + name;
  return Formatted("Choose from: {}.", list);
}

}  // namespace myna
