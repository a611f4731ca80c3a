#include "apps/runner/recording.h"

#include <algorithm>

#include "apps/data/data_options.h"
#include "core/formatted.h"
#include "core/memory.h"
#include "core/rollout.h"
#include "core/schema.h"

namespace myna {

Recording::Recording(const Config& config, const Context& context) : context_(context) {
  Schema schema;
  schema.Add("episodes", count_, "Episodes for the expert to play.").AtLeast(1);
  schema.Add("held_out", held_out_count_, "More for it to play, if a metric asks for them.")
      .AtLeast(1);
  schema.Add("seed", context_.seed, "Keys the episodes. By default, the run's seed.").AtLeast(0);
  std::optional<PathList> path;  // Only so that a misspelling of it is recognised.
  schema.Add("path", path, "");
  schema.Read(config, "[demonstrations]");
  config_ = schema.Write();
  context_.label = "[demonstrations] with no path";
  context_.RequireExpert();
  RequireMemory(
      2 * EpisodeBytes(context_.RequireSystem()) * (1.0 * count_ + held_out_count_),
      Formatted("demonstrations.episodes = {}, with {} held out,", count_, held_out_count_));
}

const std::vector<Trajectory>& Recording::episodes() {
  return Play("demonstrations", count_, episodes_);
}

const std::vector<Trajectory>& Recording::held_out() {
  return Play("held out", held_out_count_, held_out_);
}

const std::vector<Trajectory>& Recording::Play(std::string_view purpose, int count,
                                               std::vector<Trajectory>& episodes) const {
  if (!episodes.empty()) return episodes;
  episodes = Rollout(*context_.system, {.expert = context_.expert},
                     {.stream = Random(context_.seed, purpose), .count = count});
  if (std::ranges::any_of(episodes, &Trajectory::diverged)) {
    throw std::runtime_error("The expert diverged while it recorded the demonstrations.");
  }
  return episodes;
}

}  // namespace myna
