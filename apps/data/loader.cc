#include "apps/data/loader.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <deque>
#include <numeric>
#include <set>

#include "apps/data/arrange.h"
#include "apps/data/catalog.h"
#include "apps/data/pairing.h"
#include "apps/data/sheet_reader.h"
#include "core/formatted.h"
#include "core/memory.h"

namespace myna {
namespace {

void DropRepeats(std::vector<std::string>& texts) {
  std::set<std::string> seen;
  std::erase_if(texts, [&](const std::string& text) { return !seen.insert(text).second; });
}

// Puts `picks` in the order of `wanted`, and any `partners` with them. Names decide where both have
// their own, and otherwise places. Returns false if they are not the same columns.
bool Align(std::vector<Pick>& picks, const std::vector<Pick>& wanted, std::vector<Pick>& partners) {
  if (picks.size() != wanted.size()) return false;
  for (size_t j = 0; j < picks.size(); ++j) {
    const auto found = std::find_if(picks.begin() + j, picks.end(), [&](const Pick& pick) {
      return boost::iequals(pick.name, wanted[j].name) ||
             (boost::iequals(pick.key, wanted[j].key) &&
              (pick.name == pick.key || wanted[j].name == wanted[j].key));
    });
    if (found == picks.end()) return false;
    if (!partners.empty()) std::swap(partners[j], partners[found - picks.begin()]);
    std::swap(picks[j], *found);
  }
  return true;
}

}  // namespace

Loader::Loader(const DataOptions& options, const Registry& registry, const Spaces* spaces)
    : options_(options),
      spaces_(spaces),
      finder_(registry, options.format, options.size_limit * 1e9) {}

Dataset Loader::Read() {
  const std::vector<DataSource> sources = finder_.Expand(options_.path.items, data_.notes);
  const std::vector<DataSource> apart =
      options_.actions_path ? finder_.Expand(options_.actions_path->items, data_.notes) : sources;
  if (options_.actions_path) CheckPairedFiles(sources, apart, data_.notes);
  for (size_t k = 0; k < sources.size(); ++k)
    sources[k].Reading([&] { ReadFile(sources[k], apart[k]); });
  marked_ = marked_ || sources.size() > 1 || options_.episode_length;
  DropRepeats(unused_);
  if (!unused_.empty())
    data_.notes.push_back(
        Formatted("These columns were not used: {}.", Printable(boost::join(unused_, ", "))));
  DropRepeats(data_.notes);
  return std::move(data_);
}

Document Loader::Open(const DataSource& source, Gaps& gaps, Units& units) {
  Document document = source.Reading([&] {
    Document read = finder_.Read(source);
    gaps.TakeFrom(read, source);
    units.TakeFrom(read, source);
    Arrange(read, options_, source);
    return read;
  });
  if (document.sheets.empty()) throw source.Error("has no episodes.");
  DropRepeats(document.left_out);
  std::ranges::copy(document.notes, std::back_inserter(data_.notes));
  return document;
}

void Loader::ReadFile(const DataSource& source, const DataSource& actions_source) {
  Gaps gaps;
  Gaps actions_gaps;
  Units units;
  Document document = Open(source, gaps, units);
  std::optional<Document> apart = options_.actions_path
                                      ? std::optional(Open(actions_source, actions_gaps, units))
                                      : std::nullopt;
  if (apart && apart->sheets.size() != document.sheets.size())
    throw source.Error(Formatted("has {} episodes, but {} has {}.", document.sheets.size(),
                                 actions_source.path.string(), apart->sheets.size()));

  std::deque<Roles> roles;
  std::vector<SheetReader> readers;
  for (size_t s = 0; s < document.sheets.size(); ++s) {
    Sheet& sheet = document.sheets[s];
    const int own = static_cast<int>(sheet.series.size());
    for (size_t k = 0; apart && k < apart->sheets[s].series.size(); ++k) {
      Series& series = sheet.series.emplace_back(apart->sheets[s].series[k]);
      series.read = [&actions_source, read = series.read](int64_t first, MatrixSpan into) {
        actions_source.Reading([&] { read(first, into); });
      };
    }
    if (s == 0 || !std::ranges::equal(sheet.series, document.sheets[s - 1].series,
                                      [](const Series& a, const Series& b) {
                                        return a.name == b.name && a.width == b.width;
                                      })) {
      DataSource part = source;  // After the first, a fault is that episode's.
      if (s > 0 && !sheet.episode.empty()) part.path += ", " + sheet.episode + ",";
      AdoptColumns(roles.emplace_back(AssignRoles(sheet, options_,
                                                  {.source = part,
                                                   .document = document,
                                                   .actions_document = apart ? &*apart : nullptr,
                                                   .own_series = own,
                                                   .spaces = spaces_},
                                                  data_.notes)),
                   sheet, part);
      units_.Adopt(units, roles.back());
    }
    bytes_ += readers.emplace_back(sheet, roles.back(), source, own, actions_source).bytes();
  }
  std::ranges::copy(document.left_out, std::back_inserter(unused_));
  if (apart) std::ranges::copy(apart->left_out, std::back_inserter(unused_));
  if (!options_.actions) AdoptSpace(document.action_space, roles.front().actions, source);
  source.RequireWithinLimit(bytes_);
  RequireMemory(2 * bytes_, source.path.string());
  const size_t first_episode = data_.episodes.size();
  for (const SheetReader& reader : readers) {
    if (apart) reader.CheckPairing(data_.notes);
    const size_t before = data_.episodes.size();
    const SheetReader::Outcome outcome = reader.Read(options_, data_, origins_);
    marked_ = marked_ && outcome.marked;
    lacks_timeouts_ = lacks_timeouts_ || (!outcome.marked && !options_.episode_length &&
                                          data_.episodes.size() > before + 1);
    AdoptRate(document.rate, outcome.period, source);
  }
  gaps.Note(data_, origins_, first_episode);
  actions_gaps.Note(data_, origins_, first_episode);
}

void Loader::AdoptColumns(Roles& roles, const Sheet& sheet, const DataSource& source) {
  if (!first_) {
    first_ = roles;
    data_.observation_names = NamesOf(roles.observations);
    data_.action_names = NamesOf(roles.actions);
    for (const auto* picks : {&roles.observations, &roles.actions}) {
      for (const Pick& pick : *picks) data_.column_keys.push_back(pick.key);
    }
    data_.rewarded = true;
  }
  data_.rewarded = data_.rewarded && roles.reward;
  std::ranges::copy(UnusedColumns(sheet, roles), std::back_inserter(unused_));
  const auto align = [&](std::vector<Pick> Roles::* role, std::vector<Pick>& partners) {
    const std::string names = ListOf(NamesOf(roles.*role));
    if (Align(roles.*role, (*first_).*role, partners)) return;
    throw source.Error(Formatted(
        "has the columns {}, but the data before it have {}.{}", names,
        ListOf(NamesOf((*first_).*role)),
        sheet.episode.empty() && (roles.actions.empty() || first_->actions.empty())
            ? " If actions are in a file of their own, name that with demonstrations.actions_path."
            : ""));
  };
  std::vector<Pick> none;
  align(&Roles::observations, roles.next_observations);
  align(&Roles::actions, none);
}

void Loader::AdoptSpace(std::optional<Space> space, const std::vector<Pick>& actions,
                        const DataSource& source) {
  if (space && space->size() == std::ssize(actions)) {  // Its limits go where its actions went.
    std::vector<size_t> stored(actions.size());
    std::iota(stored.begin(), stored.end(), 0);
    std::ranges::sort(stored, {},
                      [&](size_t j) { return std::pair(actions[j].series, actions[j].column); });
    const Space original = *space;
    for (size_t k = 0; k < stored.size(); ++k) {
      space->low[stored[k]] = original.low[k];
      space->high[stored[k]] = original.high[k];
    }
  }
  std::optional<Space>& known = data_.action_space;
  if (!known || !space) {
    // What one file says of limits may not hold for another, but choices are checked.
    if (data_.episodes.empty() || (space && space->discrete)) {
      known = space;
    } else if (known && !known->discrete) {
      known = Space::Unbounded(known->size());
    }
    return;
  }
  if (spaces_ != nullptr || options_.choices ||
      (known->low == space->low && known->high == space->high &&
       known->discrete == space->discrete))
    return;
  if (known->discrete || space->discrete || known->size() != space->size())
    throw source.Error(
        "has another action space than the data before it. If their actions mean the same, set "
        "demonstrations.choices.");
  for (int j = 0; j < known->size(); ++j) {
    known->low[j] = std::min(known->low[j], space->low[j]);
    known->high[j] = std::max(known->high[j], space->high[j]);
  }
  data_.notes.push_back(Formatted(
      "{} has other limits on its actions than the data before it, so the widest were taken.",
      source.path.string()));
}

void Loader::AdoptRate(std::optional<double> rate, std::optional<double> period,
                       const DataSource& source) {
  if (rate && !data_.rate) {
    data_.rate = rate;
    rate_source_ = source.path;
  }
  if (rate && std::abs(*rate - *data_.rate) > 0.01 * *data_.rate)
    throw source.Error(Formatted(
        "has a rate of {} frames a second (fps), but {} has {}. An action means something else at "
        "another rate, so resample one of them first.",
        *rate, rate_source_, *data_.rate));
  if (period && !period_) {
    period_ = period;
    period_source_ = source.path;
  }
  constexpr double kMostJitter = 1.2;
  if (period && !rate && std::max(*period, *period_) > kMostJitter * std::min(*period, *period_))
    data_.notes.push_back(Formatted(
        "By its clock, {} has a row every {:.2g}, but {} every {:.2g}. An action means something "
        "else at another rate.",
        source.path.string(), *period, period_source_, *period_));
}

}  // namespace myna
