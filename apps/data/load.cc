#include "apps/data/load.h"

#include <algorithm>

#include "apps/data/edits.h"
#include "apps/data/endings.h"
#include "apps/data/loader.h"
#include "apps/data/oddities.h"
#include "apps/data/spaces.h"
#include "core/checksum.h"
#include "core/formatted.h"

namespace myna {
namespace {

void NoteUnmarked(Dataset& data, const Loader& loader) {
  if (!loader.marked() && data.episodes.size() == 1) {
    data.notes.emplace_back(
        "Nothing marks an episode's end, so all the rows were taken as one episode. If they are "
        "several, set demonstrations.episode or demonstrations.episode_length.");
  } else if (loader.lacks_timeouts()) {
    data.notes.push_back(Formatted(
        "The data mark terminations but no time-outs, so an episode that ran out of time is joined "
        "to "
        "the next. The longest has {} steps. Give the time limit as demonstrations.episode_length.",
        std::ranges::max_element(data.episodes, {}, &Trajectory::steps)->steps()));
  }
}

}  // namespace

Dataset LoadDataset(const DataOptions& options, const Registry& registry, const System* system) {
  Loader loader(options, registry, system != nullptr ? &system->spaces() : nullptr);
  Dataset data = loader.Read();
  const std::string name = options.path.items[0].string();
  const bool has_actions = !data.action_names.empty();
  if (!has_actions && (options.shift != 0 || options.scaled()))
    throw InputError(Formatted(
        "{} has no actions to shift or scale. Name them with demonstrations.actions.", name));
  if (!options.trim) NoteUnlikeEpisodes(data, loader.origins());
  NoteWildReadings(data, loader.origins());
  NoteZeroTails(data, loader.origins());
  if (!options.actions) NoteFlagsAmongActions(data);
  if (system != nullptr) {
    EncodeIndices(data, *system);
    RequireSizes(data, *system, options);
  }
  if (options.scaled())
    ScaleActions(data, options.action_scale.For(data.action_names.size(), "action_scale"));

  if (system != nullptr && !loader.marked()) SplitJoined(data, *system);
  const bool split = data.episodes.size() > loader.origins().size();
  if (!split) NoteUnmarked(data, loader);
  if (options.episodes > std::ssize(data.episodes))
    throw InputError(Formatted("demonstrations.episodes is {}, but {} has only {}.",
                               *options.episodes, name, data.episodes.size()));
  if (options.episodes) data.episodes.resize(*options.episodes);
  NoteRepeats(data, split ? std::vector<Provenance>() : loader.origins());
  const size_t unshifted = data.episodes.size();
  Shift(data, options.shift);
  if (data.episodes.empty())
    throw InputError(
        Formatted("demonstrations.shift = {} leaves no step of {}.", options.shift, name));
  if (data.episodes.size() < unshifted)
    data.notes.push_back(
        Formatted("The shift left no step of {} episodes.", unshifted - data.episodes.size()));

  if (has_actions) {
    data.action_space = system != nullptr ? system->spaces().action : ActionSpace(data, options);
    if (!data.action_space->discrete) NoteCopiedActions(data);
  } else {
    data.action_space.reset();
  }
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
  for (const std::string& key : data.column_keys) sum.Add(key).Add("\n");
  if (data.action_space) {
    add(std::span(data.action_space->low));
    add(std::span(data.action_space->high));
    sum.Add(data.action_space->discrete ? "discrete" : "real");
  }
  return sum.text();
}

}  // namespace myna
