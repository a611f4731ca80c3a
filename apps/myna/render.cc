#include <iostream>

#include "apps/myna/commands.h"
#include "apps/runner/trial.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/renderer.h"

namespace myna {

int RenderCommand(CommandLine& line) {
  std::string policy;
  std::optional<std::string> out;
  line.Required("POLICY", policy);
  line.Value("out", "FILE.gif", out, "The file to write. Its extension names the renderer.");
  line.Setting("system", "NAME", "system.name", "Another system than the one it was trained on.");
  line.Setting("expert", "NAME", "expert.name", "Another expert to show.");
  line.Setting("seed", "N", "seed", "Redraws the episode.");
  line.Setting("seconds", "S", "renderer.seconds", "The most of the episode to show.");
  line.Settings();
  bool force = false;
  line.Flag("force", force, "Replace a file that is not an earlier film, or has been edited.");
  line.Parse();
  const std::filesystem::path path = out.value_or("");
  if (path.extension().empty())
    throw InputError("`myna render` needs --out, a file whose name ends in .gif.");

  Config changes = line.changes();
  Config options = Config::Named(path.extension().string().substr(1));
  if (const Config* given = changes.Find("renderer")) options.Merge(*given);
  changes.Erase("renderer");
  const auto renderer = line.registry().Make<Renderer>(options, {});
  RequireReplaceable(path, force);
  const Trial trial = LoadTrial(policy, changes, line.registry());
  Context context = trial.task->context();
  context.label = "`myna render`";
  const System& system = context.RequireSystem();
  const auto& drawable = context.Require<const Drawable>(
      system, "`myna report` plots its trajectories, and takes the same --set.");

  Episodes first = trial.task->evaluation().episodes();
  first.count = 1;
  const auto take = [&](const char* label, const Driver& driver) {
    const Trajectory episode = Rollout(system, driver, first)[0];
    Take result{
        .label = label,
        .poses = {},
        .ending = episode.ending == Ending::kTruncated
                      ? ""
                      : Formatted(": {} at step {}", episode.diverged() ? "diverged" : "ended",
                                  episode.steps())};
    for (int t = 0; t <= episode.steps(); ++t)
      result.poses.push_back(drawable.Pose(episode.states[t]));
    return result;
  };
  std::vector takes{take("policy", {.policy = trial.policy.get(),
                                    .sample = trial.task->evaluation().options().sample})};
  if (context.expert != nullptr) takes.push_back(take("expert", {.expert = context.expert}));
  create_directories(absolute(path).parent_path());
  ReplaceFile(path, Sealed(renderer->Film(drawable.puppet(), takes)));
  std::cout << Formatted("Wrote {}\n", path.string());
  return 0;
}

}  // namespace myna
