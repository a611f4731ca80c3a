#include "apps/data/next_columns.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <optional>
#include <set>

namespace myna {
namespace {

// Returns a name in lower case and without its mark of the next step, if it has one.
std::optional<std::string> PresentName(const std::string& key) {
  constexpr std::string_view kSeparators = "-_./[ ";
  std::string name = boost::to_lower_copy(key);
  if (const size_t prime = name.find('\''); prime != std::string::npos) return name.erase(prime, 1);
  for (size_t first = 0; first < name.size();) {
    const size_t end = std::min(name.find_first_of(kSeparators, first), name.size());
    const std::string word = name.substr(first, end - first);
    if (word == "next" || word == "prime" || word == "tp1")
      return name.erase(first > 0 ? first - 1 : 0, word.size() + 1);
    first = end + 1;
  }
  return std::nullopt;
}

std::set<std::string> KeysOf(const std::vector<Pick>& picks) {
  std::set<std::string> keys;
  for (const Pick& pick : picks) keys.insert(boost::to_lower_copy(pick.key));
  return keys;
}

}  // namespace

std::vector<Pick> RemoveNextColumns(std::vector<Pick>& picks, const std::vector<Pick>& kept) {
  const std::set<std::string> keys = KeysOf(picks);
  std::vector<Pick> staying;
  std::vector<Pick> removed;
  for (const Pick& pick : picks) {
    const std::optional<std::string> present = PresentName(pick.key);
    const bool next = present && keys.contains(*present) && std::ranges::count(kept, pick) == 0;
    (next ? removed : staying).push_back(pick);
  }
  picks = std::move(staying);
  return removed;
}

std::vector<Pick> NextColumnsOf(const std::vector<Pick>& picks, const Catalog& catalog) {
  const std::set<std::string> keys = KeysOf(picks);
  std::map<std::string, Pick> by_present;
  for (const Pick& pick : catalog.picks()) {
    const std::optional<std::string> present = PresentName(pick.key);
    if (present && !keys.contains(boost::to_lower_copy(pick.key)))
      by_present.try_emplace(*present, pick);
  }
  std::vector<Pick> next;
  for (const Pick& pick : picks) {
    const std::vector<Pick> usual = catalog.Named("next_" + pick.key);
    const auto found = by_present.find(boost::to_lower_copy(pick.key));
    if (usual.size() != 1 && found == by_present.end()) return {};
    next.push_back(usual.size() == 1 ? usual[0] : found->second);
  }
  return next;
}

}  // namespace myna
