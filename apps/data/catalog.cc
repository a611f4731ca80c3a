#include "apps/data/catalog.h"

#include <fnmatch.h>
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <regex>

#include "core/formatted.h"

namespace myna {

std::string Printable(const std::string& name) {
  return boost::locale::conv::utf_to_utf<char>(name);
}

GroupedName::GroupedName(const std::string& item) : name(item) {
  const size_t slash = item.rfind('/');
  const size_t wildcard = slash != std::string::npos ? item.find_last_of("*?", slash) : slash;
  if (wildcard == std::string::npos) return;
  groups = item.substr(0, item.find('/', wildcard));
  name = item.substr(groups.size() + 1);
}

Catalog::Catalog(const Sheet& sheet, int first, int end, const DataSource& source)
    : sheet_(sheet), source_(source) {
  constexpr double kMostColumns = 1e6;
  const auto add = [&](const std::string& name, const Pick& pick) {
    std::vector<Pick>& known = by_name_[boost::to_lower_copy(name)];
    if (known.empty() || known.back() != pick) known.push_back(pick);
  };
  for (int s = first; s < end; ++s) {
    const Series& series = sheet.series[s];
    if (static_cast<double>(picks_.size()) + series.width > kMostColumns)
      throw source.Error("has more than the limit of a million columns.");
    const bool labeled = std::ssize(series.columns) == series.width;
    for (int j = 0; j < series.width; ++j) {
      const std::string key = series.width == 1 ? series.name : Formatted("{}[{}]", series.name, j);
      const Pick plain{.series = s, .column = j, .name = Printable(key), .key = key};
      Pick& pick = picks_.emplace_back(plain);
      if (labeled) pick.name = series.columns[j];
      add(series.name, pick);
      add(key, plain);
      add(labeled ? series.name + "." + pick.name : pick.name, pick);
    }
  }
}

std::vector<Pick> Catalog::Named(const std::string& name) const {
  const auto found = by_name_.find(boost::to_lower_copy(name));
  if (found == by_name_.end()) return {};
  if (found->second.front().series != found->second.back().series)
    throw source_.Error(
        Formatted("has two columns called \"{}\". Rename one, or choose by position.", name));
  return found->second;
}

std::vector<Pick> Catalog::Matching(const std::string& item,
                                    const std::vector<Pick>& preferred) const {
  if (std::vector<Pick> picks = Named(item); !picks.empty()) return picks;
  static const std::regex kPositions(R"((\d{0,9})(:(\d{0,9}))?)");
  if (std::smatch parts; !item.empty() && std::regex_match(item, parts, kPositions)) {
    const int first = parts.length(1) > 0 ? std::stoi(parts[1]) : 0;
    const int64_t end = !parts[2].matched     ? first + 1
                        : parts.length(3) > 0 ? std::stoi(parts[3])
                                              : std::ssize(picks_);
    if (first >= end || end > std::ssize(picks_)) return {};
    return {picks_.begin() + first, picks_.begin() + end};
  }
  const auto fits = [&](const std::string& name) {
    return boost::iequals(item, name) || fnmatch(item.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  };
  std::vector<Pick> picks;
  std::ranges::copy_if(picks_, std::back_inserter(picks),
                       [&](const Pick& pick) { return fits(sheet_.series[pick.series].name); });
  for (const std::vector<Pick>* among : {&preferred, &picks_}) {
    if (!picks.empty()) break;
    std::ranges::copy_if(*among, std::back_inserter(picks), [&](const Pick& pick) {
      return !sheet_.series[pick.series].columns.empty() && fits(pick.name);
    });
    if (picks.size() > 1 && boost::iequals(picks[0].name, item))
      throw source_.Error(
          Formatted(R"(has several columns called "{0}". Say which, as in "{1}.{0}".)", item,
                    sheet_.series[picks[0].series].name));
  }
  // The groups may have become episodes.
  if (const GroupedName grouped(item); picks.empty() && !grouped.groups.empty())
    return Matching(grouped.name, preferred);
  return picks;
}

std::vector<Pick> Catalog::Where(const std::function<bool(std::string_view)>& test) const {
  std::vector<Pick> picks;
  for (const Pick& pick : picks_) {
    const std::string& name = sheet_.series[pick.series].name;
    if (pick.column == 0 && test(name)) std::ranges::copy(Named(name), std::back_inserter(picks));
  }
  return picks;
}

std::vector<Pick> Catalog::Chosen(const ColumnList& given, std::string_view key,
                                  const std::vector<Pick>& preferred) const {
  std::vector<Pick> picks;
  for (const std::string& item : given.items) {
    const std::vector<Pick> found = Matching(item, preferred);
    picks.insert(picks.end(), found.begin(), found.end());
    if (!found.empty()) continue;
    std::vector<std::string> names = SeriesNames();
    for (const Pick& pick : preferred) {
      if (!sheet_.series[pick.series].columns.empty()) names.push_back(pick.name);
    }
    const std::string near = Suggest(item, names);
    throw source_.Error(
        Formatted("has no column \"{}\", which demonstrations.{} names. {}", item, key,
                  near.starts_with("Did") && std::isdigit(static_cast<unsigned char>(item[0])) == 0
                      ? near
                      : Formatted("It has {}, at positions 0 to {}.", ListOf(SeriesNames()),
                                  std::ssize(picks_) - 1)));
  }
  return picks;
}

std::optional<Pick> Catalog::One(const std::optional<ColumnList>& given, std::string_view key,
                                 const std::vector<std::string>& usual) const {
  if (given) {
    const std::vector<Pick> picks = Chosen(*given, key);
    if (picks.size() > 1)
      throw source_.Error(Formatted(
          "has {} columns that demonstrations.{} names, but it must name one.", picks.size(), key));
    return picks.empty() ? std::nullopt : std::optional(picks[0]);
  }
  for (const std::string& name : usual) {
    if (const std::vector<Pick> picks = Named(name); picks.size() == 1) return picks[0];
  }
  return std::nullopt;
}

std::vector<std::string> Catalog::SeriesNames() const {
  std::vector<std::string> names;
  for (const Pick& pick : picks_) {
    if (pick.column == 0) names.push_back(Printable(sheet_.series[pick.series].name));
  }
  return names;
}

}  // namespace myna
