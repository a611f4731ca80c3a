#include "apps/runner/recording.h"

#include <algorithm>
#include <format>

#include "core/memory.h"
#include "core/rollout.h"
#include "core/schema.h"

namespace myna {

Recording::Recording(const Config& config, const Context& context) : context_(context) {
  Schema schema;
  schema.Add("episodes", count_, "Episodes for the expert to play.").AtLeast(1);
  schema.Read(config, "[demonstrations]");
  config_ = schema.Write();
  context_.label = "Recording [demonstrations]";
  context_.RequireExpert();
  RequireMemory(2 * EpisodeBytes(context_.RequireSystem()) * count_,
                std::format("demonstrations.episodes = {}", count_));
}

const std::vector<Trajectory>& Recording::episodes() {
  if (!episodes_.empty()) return episodes_;
  episodes_ = Rollout(*context_.system, {.expert = context_.expert},
                      {.stream = Random(context_.seed, "demonstrations"), .count = count_});
  if (std::ranges::any_of(episodes_, &Trajectory::diverged)) {
    throw std::runtime_error("The expert diverged while it recorded the demonstrations.");
  }
  return episodes_;
}

}  // namespace myna
