#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "apps/data/rerun.h"
#include "apps/myna/commands.h"
#include "apps/myna/data_request.h"
#include "apps/myna/print_result.h"
#include "apps/runner/expert_training.h"
#include "apps/runner/trial.h"
#include "core/formatted.h"
#include "core/memory.h"
#include "core/toml.h"

namespace myna {
namespace {

Trial ExpertOf(const std::optional<std::string>& file, const CommandLine& line) {
  Config config = file ? ReadToml(*file) : Config();
  for (const char* key : {"demonstrations", "policy", "learner", "evaluation"}) config.Erase(key);
  config.Merge(line.changes());
  TaskOptions options;
  Schema schema;
  options.Declare(schema);
  schema.Read(config, "a recording");
  return {.policy = {},
          .task = std::make_unique<Task>(options, line.registry()),
          .certificate = {},
          .trained_with = {}};
}

std::vector<std::string> Numbered(std::string_view stem, int count) {
  std::vector<std::string> names(count);
  for (int j = 0; j < count; ++j) names[j] = Formatted("{}_{}", stem, j);
  return names;
}

}  // namespace

int RecordCommand(CommandLine& line) {
  std::optional<std::string> file;
  std::optional<std::string> out;
  line.Optional("POLICY | EXPERIMENT.toml", file);
  line.Value("out", "FILE", out, "Where to write.");
  line.Setting("episodes", "N", "evaluation.episodes", "Episodes to record.");
  line.Setting("system", "NAME", "system.name", "The system.");
  line.Setting("expert", "NAME", "expert.name", "The expert, in place of a file.");
  line.Setting("seed", "N", "seed", "Draws the episodes.");
  line.Switch("sample", "evaluation.sample",
              "Draw a policy's actions, and do not take the most likely.");
  line.Settings();
  DataTarget target(line);
  line.Parse();
  if (!out) throw InputError("`myna record` needs --out, the file to write.");
  target.Choose(*out);

  const bool saved = file && !boost::iends_with(*file, ".toml");
  const Trial trial =
      saved ? LoadTrial(*file, line.changes(), line.registry()) : ExpertOf(file, line);
  Context context = trial.task->context();
  context.label = "`myna record`";
  const System& system = context.RequireSystem();
  const EvaluationOptions& options = trial.task->evaluation().options();
  const Driver driver{.policy = trial.policy.get(),
                      .expert = saved ? nullptr : &context.RequireExpert(),
                      .sample = options.sample};
  RequireMemory(3 * EpisodeBytes(system) * options.episodes,
                Formatted("--episodes {}", options.episodes));
  for (const std::string& warning : trial.task->warnings()) Warn(warning);
  Unwatched unwatched;
  TrainExpert(*trial.task, {}, unwatched);

  // They are not the test episodes, so a policy that learns from them is never tested on them.
  const Dataset data{
      .episodes = Rollout(system, driver,
                          {.stream = RecordingStream(context.seed), .count = options.episodes}),
      .observation_names = Numbered("obs", system.spaces().observation.size()),
      .action_names = Numbered("action", system.spaces().action.size()),
      .action_space = system.spaces().action,
      .rewarded = system.rewarded(),
      .notes = {}};
  if (const auto diverged = std::ranges::count_if(data.episodes, &Trajectory::diverged);
      diverged > 0)
    throw std::runtime_error(Formatted("{} of the {} episodes diverged, so nothing was written.",
                                       diverged, options.episodes));
  target.Write(data);
  return 0;
}

}  // namespace myna
