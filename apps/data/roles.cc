#include "apps/data/roles.h"
#include "core/formatted.h"
#include "core/number_text.h"

#include <fnmatch.h>
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>
#include <regex>
#include <set>

namespace myna {
namespace {

// obs_0 comes before obs_1 wherever they stand. Columns with other names keep their order.
void SortIfNumbered(std::vector<Pick>& picks) {
  const auto digits = [](const Pick& pick) {
    return pick.name.substr(pick.name.find_last_not_of("0123456789") + 1);
  };
  const auto stem = [&](const Pick& pick) {
    return boost::to_lower_copy(pick.name.substr(0, pick.name.size() - digits(pick).size()));
  };
  if (std::ranges::any_of(picks, [&](const Pick& pick) {
        return digits(pick).empty() || stem(pick) != stem(picks[0]);
      }))
    return;
  std::ranges::stable_sort(picks, {}, [&](const Pick& pick) { return ParseNumber(digits(pick)); });
}

// The columns of some of a sheet's series, in order.
class Catalog {
 public:
  Catalog(const Sheet& sheet, int first, int end, const DataSource& source)
      : sheet_(sheet), source_(source) {
    constexpr double kMostColumns = 1e6;
    for (int s = first; s < end; ++s) {
      const Series& series = sheet.series[s];
      if (static_cast<double>(picks_.size()) + series.width > kMostColumns)
        throw source.Error("has more than the limit of a million columns.");
      for (int j = 0; j < series.width; ++j) {
        picks_.push_back(
            {.series = s,
             .column = j,
             .name = series.width == 1 ? series.name : Formatted("{}[{}]", series.name, j)});
        by_name_[boost::to_lower_copy(picks_.back().name)].push_back(picks_.back());
        if (series.width > 1) by_name_[boost::to_lower_copy(series.name)].push_back(picks_.back());
      }
    }
  }

  std::vector<Pick> Named(const std::string& name) const {
    const auto found = by_name_.find(boost::to_lower_copy(name));
    if (found == by_name_.end()) return {};
    if (found->second.front().series != found->second.back().series)
      throw source_.Error(
          Formatted("has two columns called \"{}\". Rename one, or choose by position.", name));
    return found->second;
  }

  std::vector<Pick> Many(const std::optional<ColumnList>& given, std::string_view key,
                         const std::vector<std::string>& usual, const std::regex& pattern) const {
    std::vector<Pick> picks;
    for (const std::string& item : given ? given->items : usual) {
      const std::vector<Pick> found = Matching(item);
      if (given && found.empty()) {
        throw source_.Error(Formatted("has no column \"{}\", which demonstrations.{} names. {}",
                                      item, key, Suggestion(item)));
      }
      picks.insert(picks.end(), found.begin(), found.end());
    }
    constexpr size_t kLongestName = 1000;  // std::regex recurses on each letter.
    for (const Pick& pick : picks_) {
      if (!given && usual.empty() && pick.name.size() < kLongestName &&
          std::regex_match(pick.name, pattern))
        picks.push_back(Named(pick.name).front());
    }
    if (!given && usual.empty()) SortIfNumbered(picks);
    return picks;
  }

  std::optional<Pick> One(const std::optional<ColumnList>& given, std::string_view key,
                          const std::vector<std::string>& usual) const {
    static const std::regex kUnused;
    const std::vector<Pick> picks = Many(given, key, usual, kUnused);
    if (given && picks.size() > 1)
      throw source_.Error(Formatted(
          "has {} columns that demonstrations.{} names, but it must name one.", picks.size(), key));
    if (picks.empty() || (!given && sheet_.series[picks[0].series].width > 1)) return std::nullopt;
    return picks[0];
  }

  std::vector<Pick> Unused(const Roles& roles) const {
    std::set<std::pair<int, int>> used;
    for (const Pick& pick : roles.actions) used.emplace(pick.series, pick.column);
    for (const auto& pick : {roles.reward, roles.terminated, roles.truncated, roles.episode,
                             roles.starts, roles.ends}) {
      if (pick) used.emplace(pick->series, pick->column);
    }
    std::vector<Pick> picks = picks_;
    std::erase_if(picks, [&](const Pick& pick) {
      return used.contains({pick.series, pick.column}) || pick.name == "index" ||
             pick.name == "Unnamed: 0";  // Of pandas.
    });
    return picks;
  }

  std::vector<std::string> SeriesNames() const {
    std::vector<std::string> names;
    for (const Pick& pick : picks_) {
      if (pick.column == 0) names.push_back(sheet_.series[pick.series].name);
    }
    return names;
  }

 private:
  // A name comes before a position, and that before a pattern.
  std::vector<Pick> Matching(const std::string& item) const {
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
    std::vector<Pick> picks;
    for (const Pick& pick : picks_) {
      if (fnmatch(item.c_str(), sheet_.series[pick.series].name.c_str(), FNM_CASEFOLD) == 0)
        picks.push_back(pick);
    }
    return picks;
  }

  std::string Suggestion(const std::string& item) const {
    const std::string near = Suggest(item, SeriesNames());
    return near.starts_with("Did") && std::isdigit(static_cast<unsigned char>(item[0])) == 0
               ? near
               : Formatted("It has {}, at positions 0 to {}.", ListOf(SeriesNames()),
                           std::ssize(picks_) - 1);
  }

  const Sheet& sheet_;
  const DataSource& source_;
  std::vector<Pick> picks_;
  std::map<std::string, std::vector<Pick>> by_name_;
};

// Columns with no telling names are taken as observations, unless a time or an index might be among
// them and would then steer a policy.
void GuessObservations(const Sheet& sheet, const Catalog& own, const DataOptions& options,
                       const RoleHints& hints, Roles& roles, std::vector<std::string>& notes) {
  const bool named = hints.document.named;
  roles.observations = own.Unused(roles);
  const auto rows = [&](const Pick& pick) { return sheet.series[pick.series].rows; };
  if (options.observations || roles.observations.empty() ||
      std::ranges::count(roles.observations, rows(roles.observations[0]), rows) <
          std::ssize(roles.observations) ||
      (named && !roles.actions.empty() && hints.actions_document == nullptr)) {
    throw hints.source.Error(
        Formatted("has nothing called obs_* or observations. If it holds demonstrations, name "
                  "them with demonstrations.observations, from: {}.",
                  ListOf(own.SeriesNames())));
  }
  const Spaces* spaces = hints.spaces;
  if (!named && !options.actions && roles.actions.empty() && spaces != nullptr &&
      std::ssize(roles.observations) == spaces->observation.size() + spaces->action.size()) {
    roles.actions.assign(roles.observations.end() - spaces->action.size(),
                         roles.observations.end());
    roles.observations.resize(spaces->observation.size());
  }
  notes.push_back(Formatted(
      "No column is called obs_*, so the observations were taken to be columns {}, and the actions "
      "{}. Name others with demonstrations.observations and demonstrations.actions.",
      ListOf(NamesOf(roles.observations)), ListOf(NamesOf(roles.actions))));
}

}  // namespace

std::vector<std::string> NamesOf(const std::vector<Pick>& picks) {
  std::vector<std::string> names;
  names.reserve(picks.size());
  for (const Pick& pick : picks) names.push_back(pick.name);
  return names;
}

std::string ListOf(std::vector<std::string> names) {
  constexpr int kMost = 24;
  if (std::ssize(names) > kMost) *names.erase(names.begin() + kMost - 2, names.end() - 2) = "...";
  return names.empty() ? "none" : boost::join(names, ", ");
}

Roles AssignRoles(const Sheet& sheet, const DataOptions& options, const RoleHints& hints,
                  std::vector<std::string>& notes) {
  const Catalog all(sheet, 0, static_cast<int>(sheet.series.size()), hints.source);
  const Catalog own(sheet, 0, hints.own_series, hints.source);
  const bool apart = hints.actions_document != nullptr;
  const Catalog of_actions(sheet, apart ? hints.own_series : 0,
                           static_cast<int>(sheet.series.size()), hints.source);

  Roles roles;
  roles.reward = all.One(options.reward, "reward", {"reward", "rewards", "rews", "next.reward"});
  roles.terminated = all.One(options.terminated, "terminated",
                             {"terminated", "terminations", "terminals", "terminal"});
  roles.truncated =
      all.One(options.truncated, "truncated", {"truncated", "truncations", "timeouts", "timeout"});
  roles.episode = all.One(options.episode, "episode", {"episode", "episode_index", "episode_id"});
  if (!options.episode && !options.terminated && !options.truncated) {
    roles.starts = all.One({}, "", {"episode_starts"});
    roles.ends = all.One({}, "", {"episode_terminals", "done", "dones", "next.done"});
  }

  static const std::regex kObservations(R"((obs|observations?)([-_./\[ ].*|\d+)?)",
                                        std::regex::icase);
  static const std::regex kActions(R"((?!.*log_?p)(acts?|actions?)([-_./\[ ].*|\d+)?)",
                                   std::regex::icase);
  roles.observations =
      own.Many(options.observations, "observations", hints.document.observations, kObservations);
  roles.actions =
      of_actions.Many(options.actions, "actions",
                      (apart ? *hints.actions_document : hints.document).actions, kActions);
  if (apart && !options.actions && roles.actions.empty()) roles.actions = of_actions.Unused(roles);
  // A pattern must not take back a column that the user gave another role.
  if (!options.observations)
    std::erase_if(roles.observations,
                  [&](const Pick& pick) { return std::ranges::count(roles.actions, pick) > 0; });
  if (!options.actions)
    std::erase_if(roles.actions, [&](const Pick& pick) {
      return std::ranges::count(roles.observations, pick) > 0;
    });
  if (roles.observations.empty()) {
    GuessObservations(sheet, own, options, hints, roles, notes);
  } else if (!options.observations && !hints.document.observations.empty() &&
             roles.observations.front().series != roles.observations.back().series) {
    notes.push_back(
        Formatted("The observations were taken in the order {}. Choose others with "
                  "demonstrations.observations.",
                  ListOf(NamesOf(roles.observations))));
  }

  for (const Pick& pick : roles.observations) {
    if (std::ranges::count(roles.actions, pick) > 0)
      throw hints.source.Error(
          Formatted("cannot have column {} as both an observation and an action.", pick.name));
    std::ranges::copy(own.Named("next_" + pick.name), std::back_inserter(roles.next_observations));
  }
  if (roles.next_observations.size() != roles.observations.size()) roles.next_observations.clear();
  return roles;
}

}  // namespace myna
