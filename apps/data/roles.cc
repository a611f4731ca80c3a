#include "apps/data/roles.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>
#include <set>

#include "apps/data/catalog.h"
#include "apps/data/clock.h"
#include "apps/data/next_columns.h"
#include "core/formatted.h"
#include "core/number_text.h"

namespace myna {
namespace {

// obs_0 comes before obs_1 wherever they stand. Names that say more, as obs_q2 does, keep their
// order.
void SortIfNumbered(std::vector<Pick>& picks) {
  const auto digits = [](const Pick& pick) {
    return pick.key.substr(pick.key.find_last_not_of("0123456789") + 1);
  };
  const auto stem = [&](const Pick& pick) {
    return boost::to_lower_copy(pick.key.substr(0, pick.key.size() - digits(pick).size()));
  };
  if (std::ranges::any_of(picks, [&](const Pick& pick) {
        const std::string start = stem(pick);
        return digits(pick).empty() || start != stem(picks[0]) ||
               start.find_first_of("-_./[ ") < start.size() - 1;
      }))
    return;
  std::ranges::stable_sort(picks, {}, [&](const Pick& pick) { return ParseNumber(digits(pick)); });
}

bool IsWholeState(std::string_view name) {
  return boost::iequals(name, "state") || boost::iequals(name, "states");
}

// Whether "state" or "states" is followed by anything that may follow "obs".
bool IsStateName(std::string_view name) {
  const size_t stem = boost::istarts_with(name, "states") ? 6 : 5;
  return IsWholeState(name.substr(0, stem)) &&
         IsObservationName("obs" + std::string(name.substr(stem)));
}

// Returns the columns that the format lists for a role, or else those that are named for it.
std::vector<Pick> Usual(const Catalog& catalog, const std::vector<std::string>& listed,
                        bool (*named)(std::string_view)) {
  std::vector<Pick> picks;
  for (const std::string& item : listed)
    std::ranges::copy(catalog.Matching(item), std::back_inserter(picks));
  if (!listed.empty()) return picks;
  picks = catalog.Where(named);
  RemoveNextColumns(picks);
  SortIfNumbered(picks);
  return picks;
}

// The same for a role that the user chose columns for, where a name that is there twice is no
// fault.
std::vector<Pick> Preferred(const Catalog& catalog, const Sheet& sheet,
                            const std::vector<std::string>& listed,
                            bool (*named)(std::string_view)) {
  if (!listed.empty()) return Usual(catalog, listed, named);
  std::vector<Pick> picks;
  std::ranges::copy_if(catalog.picks(), std::back_inserter(picks),
                       [&](const Pick& pick) { return named(sheet.series[pick.series].name); });
  return picks;
}

// Returns the columns that an option names. Only by a wildcard does it not name a next value.
std::vector<Pick> Given(const Catalog& catalog, const ColumnList& given, std::string_view key,
                        const std::vector<Pick>& preferred) {
  std::vector<Pick> picks = catalog.Chosen(given, key, preferred);
  ColumnList exact = given;
  std::erase_if(exact.items, [](const std::string& item) {
    return GroupedName(item).name.find_first_of("*?") != std::string::npos;
  });
  RemoveNextColumns(picks, catalog.Chosen(exact, key, preferred));
  return picks;
}

std::set<std::pair<int, int>> PlacesOf(const Roles& roles) {
  std::set<std::pair<int, int>> places;
  for (const Pick& pick : roles.All()) places.emplace(pick.series, pick.column);
  for (const auto& [own, apart] : roles.shared) places.emplace(apart.series, apart.column);
  return places;
}

// Returns the columns that have no role yet, but for the index that pandas writes.
std::vector<Pick> Remaining(const Catalog& catalog, const Roles& roles) {
  const auto used = PlacesOf(roles);
  std::vector<Pick> picks = catalog.picks();
  std::erase_if(picks, [&](const Pick& pick) {
    return used.contains({pick.series, pick.column}) || pick.key == "index" ||
           pick.key == "Unnamed: 0";
  });
  RemoveNextColumns(picks);
  return picks;
}

// Columns of different series that have one name, as a joint's position and speed may, get both.
void Qualify(const Sheet& sheet, std::vector<Pick>& picks) {
  std::map<std::string, std::set<int>> owners;
  for (const Pick& pick : picks) owners[pick.name].insert(pick.series);
  for (Pick& pick : picks) {
    const Series& series = sheet.series[pick.series];
    if (owners[pick.name].size() > 1 && !series.columns.empty())
      pick.name = series.name + "." + pick.name;
  }
}

// Single columns are plainly side by side. That several arrays belong so is an assumption.
void NoteJoined(const Sheet& sheet, const std::vector<Pick>& picks, std::string_view role,
                const Document& document, std::vector<std::string>& notes) {
  if (document.ordered || picks.empty() || picks.front().series == picks.back().series ||
      std::ranges::all_of(picks, [&](const Pick& pick) {
        return sheet.series[pick.series].width == 1 && pick.key.find('/') == std::string::npos;
      }))
    return;
  notes.push_back(
      Formatted("The {0} were taken in the order {1}. Choose others with demonstrations.{0}.", role,
                ListOf(NamesOf(picks))));
}

// Beside action_u, the "act" of act_pos may well stand for "actual".
void NoteMixedPrefixes(const std::vector<Pick>& actions, std::vector<std::string>& notes) {
  std::vector<std::string> abbreviated;
  bool spelled_out = false;
  for (const Pick& pick : actions) {
    if (boost::istarts_with(pick.key, "action")) {
      spelled_out = true;
    } else if (boost::istarts_with(pick.key, "act")) {
      abbreviated.push_back(pick.name);
    }
  }
  if (spelled_out && !abbreviated.empty())
    notes.push_back(
        Formatted("These were taken as actions, though the others start with \"action\": {}. If "
                  "\"act\" means "
                  "\"actual\", name the actions with demonstrations.actions.",
                  ListOf(abbreviated)));
}

// Columns with no telling names are taken as observations, unless a time or an index might be among
// them and would then steer a policy.
void GuessObservations(const Sheet& sheet, const Catalog& own, const DataOptions& options,
                       const RoleHints& hints, Roles& roles, std::vector<std::string>& notes) {
  const bool named = hints.document.named;
  roles.observations = Remaining(own, roles);
  const auto rows = [&](const Pick& pick) { return sheet.series[pick.series].rows; };
  const bool described = !hints.document.observations.empty() ||
                         std::ranges::any_of(hints.document.left_out, [](const std::string& name) {
                           return IsObservationName(name);
                         });
  if (options.observations || described || roles.observations.empty() ||
      std::ranges::count(roles.observations, rows(roles.observations[0]), rows) <
          std::ssize(roles.observations) ||
      (named && !roles.actions.empty() && hints.actions_document == nullptr)) {
    throw hints.source.Error(
        Formatted("has nothing called obs_* or observations. If it holds demonstrations, name "
                  "them with demonstrations.observations, from: {}.{}",
                  ListOf(own.SeriesNames()),
                  hints.document.left_out.empty()
                      ? ""
                      : Formatted(" It also has {}.", ListOf(hints.document.left_out))));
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

std::vector<Pick> Roles::All() const {
  std::vector<Pick> all = observations;
  for (const auto* picks : {&next_observations, &actions})
    all.insert(all.end(), picks->begin(), picks->end());
  for (const auto* pick : {&reward, &terminated, &truncated, &episode, &starts, &ends}) {
    if (*pick) all.push_back(**pick);
  }
  return all;
}

std::vector<std::string> UnusedColumns(const Sheet& sheet, const Roles& roles) {
  const auto used = PlacesOf(roles);
  std::vector<std::string> names;
  for (int s = 0; s < std::ssize(sheet.series); ++s) {
    const Series& series = sheet.series[s];
    if (used.lower_bound({s, 0}) == used.lower_bound({s + 1, 0})) {
      names.push_back(Printable(series.name));
      continue;
    }
    for (int j = 0; j < series.width; ++j) {
      if (used.contains({s, j})) continue;
      names.push_back(Printable(j < std::ssize(series.columns)
                                    ? series.name + "." + series.columns[j]
                                    : Formatted("{}[{}]", series.name, j)));
    }
  }
  return names;
}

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
  const Document& document = hints.document;
  const Document& actions_document = apart ? *hints.actions_document : document;

  Roles roles;
  const auto one = [&](const std::optional<ColumnList>& given, std::string_view key,
                       const std::vector<std::string>& usual) {
    if (apart) {
      const std::vector<std::string>& names = given ? given->items : usual;
      std::optional<Pick> first = own.One({}, key, names);
      const std::optional<Pick> second = of_actions.One({}, key, names);
      // Without a header, a name is a position, and counts on through both files.
      if (first && second && document.named) {
        roles.shared.emplace_back(*first, *second);
        return first;
      }
    }
    return all.One(given, key, usual);
  };
  roles.reward = one(options.reward, "reward", {"reward", "rewards", "rews", "next.reward", "rew"});
  roles.terminated = one(options.terminated, "terminated",
                         {"terminated", "terminations", "terminals", "terminal"});
  roles.truncated =
      one(options.truncated, "truncated", {"truncated", "truncations", "timeouts", "timeout"});
  roles.episode = one(options.episode, "episode", {"episode", "episode_index", "episode_id"});
  if (!options.episode && !options.terminated && !options.truncated) {
    roles.starts = one({}, "", {"episode_starts", "episode_start", "is_first"});
    roles.ends =
        one({}, "", {"episode_terminals", "done", "dones", "next.done", "episode_ends", "is_last"});
  }

  roles.observations = options.observations
                           ? Given(own, *options.observations, "observations",
                                   Preferred(own, sheet, document.observations, IsObservationName))
                           : Usual(own, document.observations, IsObservationName);
  roles.actions = options.actions
                      ? Given(of_actions, *options.actions, "actions",
                              Preferred(of_actions, sheet, actions_document.actions, IsActionName))
                      : Usual(of_actions, actions_document.actions, IsActionName);
  if (apart && !options.actions && roles.actions.empty()) {
    roles.actions = Remaining(of_actions, roles);
    std::erase_if(roles.actions, [](const Pick& pick) {
      return IsClockName(pick.key) || !IsActionName("action_" + pick.key);
    });
    if (actions_document.named && roles.actions.size() > 1)
      notes.push_back(Formatted(
          "The actions were taken to be columns {}. Name others with demonstrations.actions.",
          ListOf(NamesOf(roles.actions))));
  } else if (!options.actions) {
    NoteJoined(sheet, roles.actions, "actions", actions_document, notes);
    NoteMixedPrefixes(roles.actions, notes);
  }
  // A pattern must not take back a column that the user gave another role.
  if (!options.observations)
    std::erase_if(roles.observations,
                  [&](const Pick& pick) { return std::ranges::count(roles.actions, pick) > 0; });
  if (!options.actions)
    std::erase_if(roles.actions, [&](const Pick& pick) {
      return std::ranges::count(roles.observations, pick) > 0;
    });
  if (roles.observations.empty() && !options.observations && document.observations.empty() &&
      !roles.actions.empty() && !apart) {
    roles.observations = own.Where(IsWholeState);
    if (roles.observations.empty()) roles.observations = Usual(own, {}, IsStateName);
  }
  if (roles.observations.empty()) {
    GuessObservations(sheet, own, options, hints, roles, notes);
  } else if (!options.observations) {
    NoteJoined(sheet, roles.observations, "observations", document, notes);
  }

  for (const Pick& pick : roles.observations) {
    if (std::ranges::count(roles.actions, pick) > 0)
      throw hints.source.Error(
          Formatted("cannot have column {} as both an observation and an action.", pick.name));
  }
  roles.next_observations = NextColumnsOf(roles.observations, own);
  Qualify(sheet, roles.observations);
  Qualify(sheet, roles.actions);
  if (std::ranges::any_of(roles.All(),
                          [](const Pick& pick) { return Printable(pick.key) != pick.key; }))
    notes.push_back(
        Formatted("{} is not in UTF-8, so some letters of its columns' names were dropped.",
                  hints.source.path.string()));
  return roles;
}

}  // namespace myna
