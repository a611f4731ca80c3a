#include "apps/data/endings.h"

#include <algorithm>

#include "apps/data/edits.h"
#include "apps/data/replay.h"
#include "core/formatted.h"

namespace myna {

void SplitJoined(Dataset& data, const System& system) {
  constexpr double kJump = 3;
  constexpr double kMostJumps = 0.2;  // Any more, and the data do not follow the system at all.
  const std::optional<Replay> replay = Replay::For(system, data);
  const auto replayed = replay ? replay->Run(data) : std::vector<std::vector<Replay::Step>>();
  double jumps = 0;
  for (const auto& steps : replayed)
    jumps += static_cast<double>(
        std::ranges::count_if(steps, [](const auto& step) { return step.miss > kJump; }));
  if (jumps > kMostJumps * static_cast<double>(data.steps())) return;

  std::vector<Trajectory> parts;
  for (size_t e = 0; e < data.episodes.size(); ++e) {
    const Trajectory& whole = data.episodes[e];
    int first = 0;
    for (int t = 1; t < whole.steps(); ++t) {
      if (replay ? replayed[e][t - 1].miss <= kJump || !replay->CouldStart(whole.observations[t])
                 : t - first < system.horizon())
        continue;
      parts.push_back(Segment(whole, first, t - first));
      parts.back().observations.Resize(t - first);
      first = t;
    }
    parts.push_back(Segment(whole, first, whole.steps() - first));
  }
  if (parts.size() > data.episodes.size()) {
    data.notes.push_back(Formatted(
        "The data do not mark every episode's end, so they were cut into {} episodes {}.",
        parts.size(), replay ? "where they jump back to a start" : "at the system's horizon"));
  }
  data.episodes = std::move(parts);
}

void TrimOverruns(Dataset& data, const System& system) {
  const std::optional<Replay> replay = Replay::For(system, data);
  if (!replay)
    throw InputError(Formatted(
        "demonstrations.trim needs to replay the steps, which {} cannot do from these data.",
        system.label()));
  const auto replayed = replay->Run(data);
  for (size_t e = 0; e < replayed.size(); ++e) {
    const auto end = std::ranges::find_if(replayed[e], &Replay::Step::terminated);
    if (end == replayed[e].end()) continue;
    data.episodes[e] =
        Segment(data.episodes[e], 0, static_cast<int>(end - replayed[e].begin()) + 1);
    data.episodes[e].ending = Ending::kTerminated;
  }
}

void AssumeEndings(Dataset& data, const System& system) {
  Dataset lasts = EmptyLike(data);
  std::vector<Trajectory*> unknown;
  for (Trajectory& episode : data.episodes) {
    if (episode.ending != Ending::kRunning) continue;
    unknown.push_back(&episode);
    lasts.episodes.push_back(Segment(episode, episode.steps() - 1, 1));
  }
  if (unknown.empty()) return;
  const std::optional<Replay> replay = Replay::For(system, lasts);
  const auto replayed = replay ? replay->Run(lasts) : std::vector<std::vector<Replay::Step>>();
  // Without the dynamics, the longest episodes are taken to have met the recorder's own time limit.
  const int longest = std::ranges::max(data.episodes, {}, &Trajectory::steps).steps();
  const bool common = std::ranges::count(data.episodes, longest, &Trajectory::steps) > 1 ||
                      data.episodes.size() == 1;
  const int limit = common ? std::min(longest, system.horizon()) : system.horizon();
  size_t terminated = 0;
  for (size_t k = 0; k < unknown.size(); ++k) {
    const bool ended =
        replay && !replayed[k][0].skipped ? replayed[k][0].terminated : unknown[k]->steps() < limit;
    unknown[k]->ending = ended ? Ending::kTerminated : Ending::kTruncated;
    terminated += ended ? 1 : 0;
  }
  data.notes.push_back(
      Formatted("The data do not say how {} episodes ended. {}, {} were taken as terminated and "
                "{} as cut off by a time limit.",
                unknown.size(),
                replay ? "By replaying their last steps"
                       : Formatted("By whether they are shorter than {} steps", limit),
                terminated, unknown.size() - terminated));
}

}  // namespace myna
