#include "apps/data/oddities.h"

#include <algorithm>
#include <cmath>

#include "apps/data/repeats.h"
#include "apps/data/roles.h"
#include "apps/data/spread.h"
#include "apps/data/wild_readings.h"
#include "core/formatted.h"

namespace myna {
namespace {

std::string NameOf(size_t episode, const std::vector<Provenance>& origins) {
  if (origins.empty() || origins.front().observations == origins.back().observations)
    return Formatted("episode {}", episode);
  return Formatted("episode {} ({})", episode, origins[episode].observations->sheet);
}

void NoteWild(Dataset& data, Table<> Trajectory::* part, const std::vector<std::string>& names,
              const std::vector<Provenance>& origins,
              std::shared_ptr<const RowPlaces> Provenance::* places) {
  constexpr size_t kMostNotes = 5;
  const std::vector<WildColumn> found = FindWildReadings(data, part);
  size_t noted = 0;
  for (size_t j = 0; j < names.size() && noted < kMostNotes; ++j) {
    const std::vector<WildReading>& wild = found[j].readings;
    if (wild.empty()) continue;
    const WildReading first = std::ranges::min(
        wild, {}, [](const WildReading& cell) { return std::pair(cell.episode, cell.step); });
    const Provenance& origin = origins[first.episode];
    data.notes.push_back(Formatted(
        "{}: column {} is {}, far from its usual {:.6g} ± {:.2g}{}. If that marks a missing or bad "
        "reading, fix or remove it.",
        (origin.*places)->Of(origin.first_row + first.step), names[j], first.value,
        found[j].usual.median, found[j].usual.reach,
        wild.size() > 1 ? Formatted(", and so are {} more of its rows", wild.size() - 1) : ""));
    ++noted;
  }
}

template <class Test>
bool AtEveryStep(const Dataset& data, const Test& test) {
  for (const Trajectory& episode : data.episodes) {
    for (int t = 0; t < episode.steps(); ++t) {
      if (!test(episode.observations[t], episode.actions[t])) return false;
    }
  }
  return true;
}

}  // namespace

void NoteUnlikeEpisodes(Dataset& data, const std::vector<Provenance>& origins) {
  const auto compare = [&](std::string_view what, std::string_view consequence, const auto& has) {
    std::array<std::vector<size_t>, 2> sides;
    for (size_t e = 0; e < data.episodes.size(); ++e) sides[has(e) ? 1 : 0].push_back(e);
    const bool lacking = sides[0].size() <= sides[1].size();
    std::vector<std::string> names;
    for (const size_t e : sides[lacking ? 0 : 1]) names.push_back(NameOf(e, origins));
    if (names.empty()) return;
    data.notes.push_back(Formatted("Unlike the other {}, these episodes {} {}: {}.{}",
                                   data.episodes.size() - names.size(), lacking ? "lack" : "have",
                                   what, ListOf(names), consequence));
  };
  compare("rewards", " So no returns are known.", [&](size_t e) { return origins[e].rewarded; });
  compare("a mark of how they ended", "",
          [&](size_t e) { return data.episodes[e].ending != Ending::kRunning; });
  compare("an observation after the last action", " A row may have been lost.",
          [&](size_t e) { return data.episodes[e].has_last_observation(); });
}

void NoteWildReadings(Dataset& data, const std::vector<Provenance>& origins) {
  NoteWild(data, &Trajectory::observations, data.observation_names, origins,
           &Provenance::observations);
  NoteWild(data, &Trajectory::actions, data.action_names, origins, &Provenance::actions);
}

void NoteZeroTails(Dataset& data, const std::vector<Provenance>& origins) {
  constexpr int kShortest = 3;
  std::string place;
  int64_t rows = 0;
  int episodes = 0;
  for (size_t e = 0; e < data.episodes.size(); ++e) {
    const Trajectory& episode = data.episodes[e];
    int first = episode.steps();
    while (first > 0 && episode.observations[first - 1].isZero(0) &&
           episode.actions.view().row(first - 1).isZero(0))
      --first;
    if (episode.steps() - first < kShortest) continue;
    if (episodes++ == 0) place = origins[e].observations->Of(origins[e].first_row + first);
    rows += episode.steps() - first;
  }
  if (episodes == 0) return;
  data.notes.push_back(Formatted(
      "{}: every observation and action is 0 from here to the episode's end{}. These {} rows were "
      "taken as steps. If they are padding or were never filled, remove them.",
      place, episodes > 1 ? Formatted(", and {} more episodes end so", episodes - 1) : "", rows));
}

void NoteRepeats(Dataset& data, const std::vector<Provenance>& origins) {
  const std::vector<int> originals = Originals(data);
  std::vector<std::string> pairs;
  for (int e = 0; e < std::ssize(originals); ++e) {
    if (originals[e] != e)
      pairs.push_back(
          Formatted("{} repeats {}", NameOf(e, origins), NameOf(originals[e], origins)));
  }
  if (pairs.empty()) return;
  data.notes.push_back(
      Formatted("{} of the {} episodes are duplicates: {}. Each copy counts in training, and is "
                "held out only "
                "with its original.",
                pairs.size(), originals.size(), ListOf(pairs)));
}

void NoteCopiedActions(Dataset& data) {
  const std::vector<Spread> spreads = SpreadsOf(data, &Trajectory::actions);
  std::vector<std::string> pairs;
  for (size_t j = 0; j < spreads.size(); ++j) {
    for (size_t i = 0; i < data.observation_names.size() && spreads[j].reach > 0; ++i) {
      if (!AtEveryStep(data, [&](const VectorView& x, const VectorView& u) {
            return std::abs(x[i] - u[j]) <= 1e-4 * spreads[j].reach;
          }))
        continue;
      pairs.push_back(Formatted("action {} equals observation {}", data.action_names[j],
                                data.observation_names[i]));
      break;
    }
  }
  if (pairs.empty()) return;
  data.notes.push_back(Formatted(
      "At every step, {}. A policy will learn only to copy what it sees, and so to hold still. If "
      "the "
      "next position is the target, set demonstrations.shift = 1; if the observations record the "
      "action, leave that out with demonstrations.observations.",
      ListOf(pairs)));
}

void NoteFlagsAmongActions(Dataset& data) {
  std::vector<std::string> flags;
  for (size_t j = 0; j < data.action_names.size(); ++j) {
    if (!data.column_keys[data.observation_names.size() + j].ends_with(']') &&
        AtEveryStep(data, [&](const VectorView& /*x*/, const VectorView& u) {
          return u[j] == 0 || u[j] == 1;
        }))
      flags.push_back(data.action_names[j]);
  }
  if (flags.empty() || flags.size() == data.action_names.size()) return;
  data.notes.push_back(
      Formatted("These were taken as actions, but are only ever 0 or 1: {}. If they are flags, "
                "leave them out "
                "with demonstrations.actions.",
                ListOf(flags)));
}

}  // namespace myna
