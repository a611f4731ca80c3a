#include "apps/data/arrange.h"

#include <fnmatch.h>
#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "apps/data/catalog.h"
#include "core/formatted.h"

namespace myna {
namespace {

bool IsEssential(std::string_view name) {
  return IsObservationName(name) || IsActionName(name) || name == "state" || name == "states";
}

// Whether an option's item names a series, or a column of it, by a pattern too unless `exactly`.
bool Names(const std::string& item, const std::string& name, bool exactly) {
  return boost::iequals(item, name) || boost::istarts_with(item, name + "[") ||
         (!exactly && fnmatch(item.c_str(), name.c_str(), FNM_CASEFOLD) == 0);
}

template <class Test>
bool AnyItem(const DataOptions& options, const Test& test) {
  return (options.observations && std::ranges::any_of(options.observations->items, test)) ||
         (options.actions && std::ranges::any_of(options.actions->items, test));
}

// Whether the options name a series in full, and not as a member of any group that fits a pattern.
bool IsChosen(const Series& series, const DataOptions& options, bool exactly) {
  return AnyItem(options, [&](const std::string& item) {
    return GroupedName(item).groups.empty() && Names(item, series.name, exactly);
  });
}

// Whether they name it within its group, as q and */q do.
bool IsChosenIn(const std::string& group, const std::string& name, const DataOptions& options) {
  return AnyItem(options, [&](const std::string& item) {
    const GroupedName grouped(item);
    return (grouped.groups.empty() || Names(grouped.groups, group, /*exactly=*/false)) &&
           Names(grouped.name, name, /*exactly=*/false);
  });
}

/// A series' name, as that of its episode and its own within that.
struct Parts {
  std::string episode;
  std::string name;
};

// The episode is the path to the first observations or actions in it.
std::map<std::string, Parts> ByGroup(const Sheet& sheet, const DataOptions& options) {
  const bool in_full = std::ranges::any_of(sheet.series, [&](const Series& series) {
    return IsChosen(series, options, /*exactly=*/false);
  });
  std::set<std::string> groups;
  for (const Series& series : sheet.series) {
    const std::string& name = series.name;
    if (IsEssential(name) && (IsObservationName(name) || name.find('/') == std::string::npos))
      return {};
    for (size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      const std::string member = name.substr(end + 1);
      if (!IsEssential(member) && (in_full || !IsChosenIn(name.substr(0, end), member, options)))
        continue;
      groups.insert(name.substr(0, end));
      break;
    }
  }
  std::map<std::string, Parts> parts;
  for (const Series& series : sheet.series) {
    const std::string& name = series.name;
    for (size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      if (groups.contains(name.substr(0, end)))
        parts.try_emplace(name, name.substr(0, end), name.substr(end + 1));
    }
  }
  return parts;
}

// Each number must have an array of observations and one of actions. Single columns are a table's.
std::map<std::string, Parts> ByNumber(const Sheet& sheet) {
  std::map<std::string, Parts> parts;
  std::set<std::string> observed;
  std::set<std::string> acted;
  std::set<int> widths;
  std::set<int64_t> lengths;
  for (const Series& series : sheet.series) {
    const size_t end = series.name.find_last_not_of("0123456789");
    if (end == std::string::npos || end + 1 == series.name.size() || series.name[end] != '_') {
      if (IsEssential(series.name)) return {};
      continue;
    }
    const Parts& part =
        parts[series.name] = {"episode " + series.name.substr(end + 1), series.name.substr(0, end)};
    if (IsActionName(part.name)) acted.insert(part.episode);
    if (!IsObservationName(part.name)) continue;
    observed.insert(part.episode);
    widths.insert(series.width);
    lengths.insert(series.rows);
  }
  if (observed.size() < 2 || observed != acted || widths.size() > 1 || widths.contains(1))
    return {};
  // Two arms or agents have just such a pair of arrays each.
  return observed.size() == 2 && lengths.size() == 1 && parts.size() == 4
             ? std::map<std::string, Parts>()
             : parts;
}

// Whether an array outside several parts has a row for each of their steps, so that they run
// together.
bool ShareSteps(const Sheet& sheet, const std::map<std::string, Parts>& parts,
                const DataOptions& options) {
  std::set<std::string> episodes;
  std::set<int64_t> lengths;
  for (const Series& series : sheet.series) {
    const auto part = parts.find(series.name);
    if (part == parts.end()) continue;
    const auto& [episode, name] = part->second;
    if (!IsActionName(name) && (IsEssential(name) || !IsChosenIn(episode, name, options))) continue;
    episodes.insert(episode);
    lengths.insert(series.rows);
  }
  return episodes.size() > 1 && lengths.size() == 1 && !lengths.contains(std::ssize(episodes)) &&
         std::ranges::any_of(sheet.series, [&](const Series& series) {
           return !parts.contains(series.name) && lengths.contains(series.rows);
         });
}

// Whether the groups that a pattern such as */q stands for are parts of one machine, as left/q and
// right/q are. Episodes are numbered, or differ in length.
bool AreLimbs(const Sheet& sheet, const std::map<std::string, Parts>& parts,
              const DataOptions& options) {
  std::set<int64_t> lengths;
  std::set<std::string> groups;
  bool numbered = true;
  for (const Series& series : sheet.series) {
    const auto part = parts.find(series.name);
    if (part == parts.end() || !IsChosenIn(part->second.episode, part->second.name, options))
      continue;
    lengths.insert(series.rows);
    groups.insert(part->second.episode);
    numbered = numbered && part->second.episode.find_first_of("0123456789") != std::string::npos;
  }
  return groups.size() == 1 || (!numbered && lengths.size() == 1);
}

void SplitEpisodes(Document& document, const DataOptions& options, const DataSource& source) {
  if (document.sheets.size() != 1 || !document.sheets[0].episode.empty() ||
      !document.observations.empty())
    return;
  Sheet& whole = document.sheets[0];
  std::map<std::string, Parts> parts = ByGroup(whole, options);
  if (parts.empty()) parts = ByNumber(whole);
  if (parts.empty() || std::ranges::any_of(whole.series, [&](const Series& series) {
        return parts.contains(series.name) && IsChosen(series, options, /*exactly=*/false);
      }))
    return;
  const bool by_pattern =
      AnyItem(options, [](const std::string& item) { return !GroupedName(item).groups.empty(); });
  if (ShareSteps(whole, parts, options) || (by_pattern && AreLimbs(whole, parts, options))) {
    const std::string& first = parts.begin()->second.episode;
    const std::string& last = parts.rbegin()->second.episode;
    if (by_pattern && first != last)
      document.notes.push_back(
          Formatted("In {}, groups such as {} and {} were taken side by side, and not as episodes.",
                    source.path.string(), first, last));
    return;
  }
  std::map<std::string, size_t> places;
  std::vector<Sheet> sheets;
  std::vector<Series> others;
  for (Series& series : whole.series) {
    const auto part = parts.find(series.name);
    if (part == parts.end()) {
      others.push_back(std::move(series));
      continue;
    }
    const auto [place, fresh] = places.try_emplace(part->second.episode, sheets.size());
    if (fresh) sheets.push_back({.series = {}, .episode = part->second.episode});
    sheets[place->second].series.emplace_back(std::move(series)).name = part->second.name;
  }
  if (sheets.size() == 1) {  // Then it is only a folder, such as data/.
    if (sheets[0].episode.find_first_of("0123456789") == std::string::npos)
      sheets[0].episode.clear();
    std::ranges::move(others, std::back_inserter(sheets[0].series));
  } else {
    for (const Series& series : others) document.left_out.push_back(series.name);
    document.notes.push_back(Formatted(
        "{} was taken as {} parts that follow each other, from {} to {}. If they go side by side, "
        "name them in full with demonstrations.observations and demonstrations.actions.",
        source.path.string(), sheets.size(), sheets.front().episode, sheets.back().episode));
    for (Sheet& sheet : sheets) {  // A part with flags of its own may be many episodes.
      if (std::ranges::count(sheet.series, "timeouts", &Series::name) > 0 &&
          sheet.episode.find_first_of("0123456789") == std::string::npos)
        sheet.episode.clear();
    }
  }
  document.sheets = std::move(sheets);
}

void MarkStarts(Sheet& sheet, const DataSource& source) {
  const auto named = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find_if(sheet.series, [&](const Series& series) {
      return std::ranges::count(names, series.name.substr(series.name.rfind('/') + 1)) > 0;
    });
  };
  const auto list = named({"episode_ends", "episode_lengths", "traj_lengths"});
  auto leader = named({"action", "actions", "acts"});
  if (leader == sheet.series.end())
    leader = std::ranges::max_element(sheet.series, {}, &Series::rows);
  if (list == sheet.series.end() || list->width != 1 || list->rows >= leader->rows ||
      named({"episode", "episode_index", "episode_id", "episode_starts"}) != sheet.series.end())
    return;
  source.RequireWithinLimit(sizeof(double) * static_cast<double>(leader->rows));
  std::vector<double> ends(list->rows);
  list->read(0, {ends.data(), list->rows, 1});
  const bool lengths = !list->name.ends_with("ends");
  if (lengths) std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const auto rows = static_cast<double>(leader->rows);
  // Recorders often list the lengths of finished episodes only, beside flags that say as much.
  if (lengths && (ends.empty() || ends.back() != rows)) return;
  double before = 0;
  for (size_t e = 0; e < ends.size(); ++e) {
    if (ends[e] <= before || ends[e] != std::floor(ends[e]))
      throw source.Error(Formatted("has {} that do not give episode {} a step.", list->name, e));
    before = ends[e];
  }
  if (before != rows)
    throw source.Error(Formatted("has {} rows of {}, but its {} stop at {}.", rows, leader->name,
                                 list->name, before));
  *list = Series::Lazy("episode_starts", leader->rows, 1, [ends](MatrixSpan all) {
    for (const double end : ends) all(static_cast<int64_t>(end) % all.rows(), 0) = 1;
  });
  sheet.episode.clear();
}

}  // namespace

void Arrange(Document& document, const DataOptions& options, const DataSource& source) {
  SplitEpisodes(document, options, source);
  std::set<std::string> images;
  for (Sheet& sheet : document.sheets) {
    std::erase_if(sheet.series, [&](const Series& series) {
      const bool unwanted = series.image && !IsChosen(series, options, /*exactly=*/true);
      if (unwanted) images.insert(series.name);
      return unwanted;
    });
    MarkStarts(sheet, source);
  }
  for (const std::string& name : images) document.left_out.push_back(name + " (images or text)");
}

}  // namespace myna
