#include "apps/data/load.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <deque>
#include <set>

#include "apps/data/edits.h"
#include "apps/data/endings.h"
#include "apps/data/formats.h"
#include "apps/data/sheet_reader.h"
#include "core/checksum.h"
#include "core/formatted.h"
#include "core/memory.h"

namespace myna {
namespace {

class Loader {
 public:
  Loader(const DataOptions& options, const Registry& registry, const System* system)
      : options_(options),
        spaces_(system != nullptr ? &system->spaces() : nullptr),
        finder_(registry, options.format, options.size_limit * 1e9) {}

  Dataset Read() {
    const std::vector<DataSource> sources = finder_.Expand(options_.path.items, data_.notes);
    const std::vector<DataSource> apart =
        options_.actions_path ? finder_.Expand(options_.actions_path->items, data_.notes) : sources;
    if (apart.size() != sources.size())
      throw InputError(
          Formatted("demonstrations.path names {} files, but demonstrations.actions_path names {}.",
                    sources.size(), apart.size()));
    for (size_t k = 0; k < sources.size(); ++k) {
      try {
        ReadFile(sources[k], apart[k]);
      } catch (const InputError&) {
        throw;
      } catch (const UnreadableError& error) {
        throw InputError(Formatted("{}: {}", sources[k].path.string(), error.what()));
      } catch (const std::exception& error) {
        throw sources[k].Error(
            Formatted("{}is damaged or cut off: {}",
                      options_.actions_path ? Formatted("or {} ", apart[k].path.string()) : "",
                      error.what()));
      }
    }
    marked_ = marked_ || sources.size() > 1 || options_.episode_length;
    std::set<std::string> said;
    std::erase_if(data_.notes, [&](const std::string& note) { return !said.insert(note).second; });
    return std::move(data_);
  }

  /// Whether no episode can be several joined.
  bool marked() const { return marked_; }

 private:
  void ReadFile(const DataSource& source, const DataSource& actions_source) {
    Document document = finder_.Read(source);
    const std::optional<Document> apart =
        options_.actions_path ? std::optional(finder_.Read(actions_source)) : std::nullopt;
    if (document.sheets.empty()) throw source.Error("has no episodes.");
    if (apart && apart->sheets.size() != document.sheets.size())
      throw source.Error(Formatted("has {} episodes, but {} has {}.", document.sheets.size(),
                                   actions_source.path.string(), apart->sheets.size()));
    std::ranges::copy(document.notes, std::back_inserter(data_.notes));
    if (!options_.actions) data_.action_space = document.action_space;

    std::deque<Roles> roles;
    std::vector<SheetReader> readers;
    for (size_t s = 0; s < document.sheets.size(); ++s) {
      Sheet& sheet = document.sheets[s];
      const int own = static_cast<int>(sheet.series.size());
      if (apart) std::ranges::copy(apart->sheets[s].series, std::back_inserter(sheet.series));
      if (s == 0 || !std::ranges::equal(sheet.series, document.sheets[s - 1].series,
                                        [](const Series& a, const Series& b) {
                                          return a.name == b.name && a.width == b.width;
                                        })) {
        Adopt(roles.emplace_back(AssignRoles(sheet, options_,
                                             {.source = source,
                                              .document = document,
                                              .actions_document = apart ? &*apart : nullptr,
                                              .own_series = own,
                                              .spaces = spaces_},
                                             data_.notes)),
              source);
      }
      bytes_ += readers.emplace_back(sheet, roles.back(), source, own, actions_source).bytes();
      marked_ = marked_ && readers.back().marked();
    }
    source.RequireWithinLimit(bytes_);
    RequireMemory(2 * bytes_, source.path.string());
    for (const SheetReader& reader : readers) reader.Read(options_, data_.episodes);
  }

  // The first sheet's columns are everyone's. Others may have them in another order.
  void Adopt(Roles& roles, const DataSource& source) {
    if (data_.observation_names.empty()) {
      data_.observation_names = NamesOf(roles.observations);
      data_.action_names = NamesOf(roles.actions);
      data_.rewarded = true;
    }
    data_.rewarded = data_.rewarded && roles.reward;
    const auto align = [&](std::vector<Pick>& picks, const std::vector<std::string>& names,
                           const std::string& prefix) {
      for (size_t j = 0; j < std::max(names.size(), picks.size()); ++j) {
        const auto found =
            names.size() != picks.size()
                ? picks.end()
                : std::find_if(picks.begin() + j, picks.end(), [&](const Pick& pick) {
                    return boost::iequals(pick.name, prefix + names[j]);
                  });
        if (found == picks.end()) {
          throw source.Error(
              Formatted("has the columns {}, but the data before it have {}. If actions are in a "
                        "file of their own, name that with demonstrations.actions_path.",
                        ListOf(NamesOf(picks)), ListOf(names)));
        }
        std::swap(picks[j], *found);
      }
    };
    align(roles.observations, data_.observation_names, "");
    align(roles.actions, data_.action_names, "");
    if (!roles.next_observations.empty())
      align(roles.next_observations, data_.observation_names, "next_");
  }

  const DataOptions& options_;
  const Spaces* spaces_;
  FormatFinder finder_;
  Dataset data_;
  double bytes_ = 0;
  bool marked_ = true;
};

void RequireSizes(const Dataset& data, const System& system, const DataOptions& options) {
  const auto require = [&](const std::vector<std::string>& names, int size, std::string_view noun) {
    if (std::ssize(names) == size) return;
    throw InputError(Formatted(
        "{0} has {1} {2} columns ({3}), but {4} has {5}. Choose them with demonstrations.{2}s.",
        options.path.items[0].string(), names.size(), noun, ListOf(names), system.label(), size));
  };
  require(data.observation_names, system.spaces().observation.size(), "observation");
  if (!data.action_names.empty())
    require(data.action_names, system.spaces().action.size(), "action");
  if (options.choices || options.action_low || options.action_high)
    throw InputError(
        Formatted("{} fixes the actions' choices and limits. Leave them out of [demonstrations].",
                  system.label()));
}

Space ActionSpace(Dataset& data, const DataOptions& options) {
  constexpr double kMostGuessed = 32;
  const int size = static_cast<int>(data.action_names.size());
  double top = 0;
  bool indices = size == 1;
  std::set<double> seen;
  for (const Trajectory& episode : data.episodes) {
    for (const double action : indices ? episode.actions.values() : std::span<const double>()) {
      indices = indices && action >= 0 && action == std::floor(action);
      top = std::max(top, action);
      if (indices && action < kMostGuessed) seen.insert(action);
    }
  }

  const bool limited = options.action_low || options.action_high;
  int choices = 0;
  if (options.choices) {
    choices = *options.choices;
  } else if (data.action_space && !limited && options.action_scale == 1) {
    if (!data.action_space->discrete && data.action_space->size() == size)
      return *data.action_space;
    choices = data.action_space->discrete ? data.action_space->outputs() : 0;
  } else if (indices && top > 0 && top < kMostGuessed && !limited &&
             top <= 2.0 * static_cast<double>(seen.size())) {  // Not 0, 5 and 10, say.
    choices = static_cast<int>(top) + 1;
    data.notes.push_back(
        Formatted("Every action is a whole number, so they were taken as {} choices, from 0. Set "
                  "demonstrations.choices to another number, or to 0 for real actions.",
                  choices));
  }
  if (choices > 0 && (!indices || top >= choices || limited))
    throw InputError(
        Formatted("With {} choices, the actions must be one column of whole numbers from 0 to "
                  "{}, with no other limits.",
                  choices, choices - 1));
  if (choices > 0) return Space::Discrete(choices);

  const Space free = Space::Unbounded(size);
  const std::vector<double> low = options.action_low.value_or(free.low);
  const std::vector<double> high = options.action_high.value_or(free.high);
  if (std::ssize(low) != size || std::ssize(high) != size ||
      (View(low).array() > View(high).array()).any())
    throw InputError(
        Formatted("demonstrations.action_low and action_high must each have {} numbers, with no "
                  "low above its high.",
                  size));
  return Space::Box(low, high);
}

}  // namespace

Dataset LoadDataset(const DataOptions& options, const Registry& registry, const System* system) {
  Loader loader(options, registry, system);
  Dataset data = loader.Read();
  const std::string name = options.path.items[0].string();
  const bool has_actions = !data.action_names.empty();
  if (!has_actions && (options.shift != 0 || options.action_scale != 1))
    throw InputError(Formatted(
        "{} has no actions to shift or scale. Name them with demonstrations.actions.", name));
  if (system != nullptr) RequireSizes(data, *system, options);
  if (options.action_scale != 1) ScaleActions(data, options.action_scale);

  if (system != nullptr && !loader.marked()) SplitJoined(data, *system);
  if (!loader.marked() && data.episodes.size() == 1)
    data.notes.emplace_back(
        "Nothing marks an episode's end, so all the rows were taken as one episode. If they are "
        "several, set demonstrations.episode or demonstrations.episode_length.");
  if (options.episodes > std::ssize(data.episodes))
    throw InputError(Formatted("demonstrations.episodes is {}, but {} has only {}.",
                               *options.episodes, name, data.episodes.size()));
  if (options.episodes) data.episodes.resize(*options.episodes);
  Shift(data, options.shift);
  if (data.episodes.empty())
    throw InputError(
        Formatted("demonstrations.shift = {} leaves no step of {}.", options.shift, name));

  if (has_actions)
    data.action_space = system != nullptr ? system->spaces().action : ActionSpace(data, options);
  if (system == nullptr) return data;
  if (options.trim) TrimOverruns(data, *system);
  AssumeEndings(data, *system);
  return data;
}

std::string ChecksumOf(const Dataset& data) {
  Checksum sum;
  const auto add = [&]<class T>(std::span<const T> values) {
    sum.Add({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  };
  for (const Trajectory& episode : data.episodes) {
    add(std::span<const int>(std::array{episode.steps(), static_cast<int>(episode.ending)}));
    add(episode.observations.values());
    add(episode.actions.values());
    add(std::span(episode.rewards));
  }
  for (const auto* names : {&data.observation_names, &data.action_names}) {
    for (const std::string& name : *names) sum.Add(name).Add("\n");
  }
  if (data.action_space) {
    add(std::span(data.action_space->low));
    add(std::span(data.action_space->high));
    sum.Add(data.action_space->discrete ? "discrete" : "real");
  }
  return sum.text();
}

}  // namespace myna
