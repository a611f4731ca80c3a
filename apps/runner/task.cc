#include "apps/runner/task.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "apps/runner/demonstration_files.h"
#include "apps/runner/recording.h"
#include "core/formatted.h"
#include "core/toml.h"

namespace myna {

namespace {

// One that was cut off early says too little.
bool IsWhole(const Trajectory& episode, int steps) {
  return episode.steps() >= steps || episode.ending == Ending::kTerminated;
}

void ForEachEpisode(Demonstrations& data, const std::function<void(const Trajectory&)>& visit) {
  std::ranges::for_each(data.episodes(), visit);
  std::ranges::for_each(data.held_out(), visit);
}

}  // namespace

void TaskOptions::Declare(Schema& schema) {
  schema.Add("seed", seed, "Keys every random number of the run.").AtLeast(0);
  schema.Add("system", system, "What is controlled.");
  schema.Add("expert", expert, "The controller to imitate.");
  schema.Add("demonstrations", demonstrations, "Episodes to imitate.");
  schema.Add("evaluation", evaluation, "How the result is judged.");
}

std::vector<std::string> ColumnNames(const Config& trained_with, std::string_view key,
                                     const Space& space) {
  const Config* columns = trained_with.Find("columns");
  if (columns == nullptr || columns->Find(key) == nullptr) return {};
  auto names = OptionType<std::vector<std::string>>::Read(*columns->Find(key));
  return std::ssize(names) == space.size() ? names : std::vector<std::string>();
}

Task::Task(const TaskOptions& options, const Registry& registry)
    : context_{.registry = &registry, .seed = options.seed, .label = "A run"} {
  if (options.system) {
    system_ = registry.Make<System>(*options.system, context_);
    context_.system = system_.get();
    context_.spaces = &system_->spaces();
  }
  const bool from_files = options.demonstrations && options.demonstrations->Find("path") != nullptr;
  if (!options.demonstrations || options.expert) context_.RequireSystem();
  if (options.expert) {
    expert_ = registry.Make<Expert>(*options.expert, context_);
    context_.expert = expert_.get();
  }
  if (from_files) {
    auto files = std::make_unique<DemonstrationFiles>(*options.demonstrations, context_);
    if (!system_) context_.spaces = &files->spaces();
    demonstrations_ = std::move(files);
  } else if (options.demonstrations) {
    demonstrations_ = std::make_unique<Recording>(*options.demonstrations, context_);
  }
  context_.demonstrations = demonstrations_.get();
  evaluation_ = std::make_unique<Evaluation>(options.evaluation, context_);
  if (!system_) return;
  int steps = system_->horizon();
  if (from_files && !demonstrations_->returns().empty()) {
    // Episodes that all end before the horizon, and some by a time limit, had a shorter one.
    int longest = 0;
    bool limited = false;
    ForEachEpisode(*demonstrations_, [&](const Trajectory& episode) {
      if (episode.steps() > longest) limited = false;
      longest = std::max(longest, episode.steps());
      limited |= episode.steps() == longest && episode.ending != Ending::kTerminated;
    });
    if (limited) steps = std::min(steps, longest);
  }
  evaluation_->set_comparable_steps(steps);
}

std::vector<std::string> Task::warnings() const {
  std::vector<std::string> all =
      demonstrations_ ? demonstrations_->notes() : std::vector<std::string>();
  if (system_) std::ranges::copy(system_->warnings(), std::back_inserter(all));
  if (expert_) std::ranges::copy(expert_->warnings(), std::back_inserter(all));
  return all;
}

std::vector<double> Task::DemonstratedReturns() const {
  if (!demonstrations_ || !system_ || demonstrations_->returns().empty())
    return demonstrations_ ? demonstrations_->returns() : std::vector<double>();
  const int steps = evaluation_->comparable_steps();
  std::vector<double> returns;
  ForEachEpisode(*demonstrations_, [&](const Trajectory& episode) {
    if (IsWhole(episode, steps))
      returns.push_back(View(episode.rewards).head(std::min(steps, episode.steps())).sum());
  });
  return returns;
}

Tally Task::DemonstratedTally() const {
  const int steps = evaluation_->comparable_steps();
  Tally tally;
  ForEachEpisode(*demonstrations_, [&](const Trajectory& episode) {
    if (IsWhole(episode, steps)) tally.Add(episode, steps);
  });
  return tally;
}

void Task::RequireFit(const SavedPolicy& saved, const std::filesystem::path& path) const {
  const Spaces& spaces = *context_.spaces;
  myna::RequireFit(*saved.policy, path, spaces, system_ ? system_->label() : "[demonstrations]");
  if (!demonstrations_) return;
  const Config present = Config::Entries{{"columns", demonstrations_->columns()}};
  const auto same = [](const std::string& a, const std::string& b) { return boost::iequals(a, b); };
  for (const auto& [key, space] :
       {std::pair{"observations", spaces.observation}, {"actions", spaces.action}}) {
    const std::vector<std::string> theirs = ColumnNames(saved.trained_with, key, space);
    const std::vector<std::string> ours = ColumnNames(present, key, space);
    if (std::ranges::equal(theirs, ours, same) || !std::ranges::is_permutation(theirs, ours, same))
      continue;
    throw InputError(Formatted(
        "The demonstrations have the {0} of the policy in {1}, but in another order. Set "
        "demonstrations.{0} = {2}.",
        key, path.string(), InlineToml(OptionType<std::vector<std::string>>::Write(theirs))));
  }
}

Config Task::config() const {
  Config config;
  config.Set("seed", context_.seed);
  if (system_) config.Set("system", system_->config());
  if (expert_) config.Set("expert", expert_->config());
  if (demonstrations_) config.Set("demonstrations", demonstrations_->config());
  return config;
}

}  // namespace myna
