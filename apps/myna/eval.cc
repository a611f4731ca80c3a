#include "apps/myna/commands.h"
#include "apps/myna/gate.h"
#include "apps/myna/print_result.h"
#include "apps/myna/progress.h"
#include "apps/runner/assessment.h"
#include "apps/runner/result.h"
#include "apps/runner/run_folder.h"
#include "apps/runner/stopwatch.h"
#include "apps/runner/trial.h"
#include "core/toml.h"

namespace myna {
namespace {

// A run's folder says how the run was scored, which its policy file alone does not.
Trial LoadAsScored(const std::filesystem::path& path, const Config& changes,
                   const Registry& registry) {
  const Config run = exists(path / kConfigFileName) ? ReadToml(path / kConfigFileName) : Config();
  if (run.Find("evaluation") == nullptr) return LoadTrial(path, changes, registry);
  const auto load = [&](const Config& evaluation) {
    Config all = Config::Entries{{"evaluation", evaluation}};
    all.Merge(changes);
    return LoadTrial(path, all, registry);
  };
  const Config& scored = *run.Find("evaluation");
  Config plain = scored;
  plain.Erase("metrics");
  Trial trial = load(plain);
  const Config* chosen = scored.Find("metrics");
  if (chosen == nullptr ||
      !FirstDifference(*chosen, *trial.task->evaluation().config().Find("metrics")))
    return trial;
  try {
    return load(scored);
  } catch (const InputError&) {  // They need an expert or data that this task lacks.
    return trial;
  }
}

}  // namespace

int EvalCommand(CommandLine& line) {
  std::string policy;
  bool json = false;
  line.Required("POLICY", policy);
  line.Setting("system", "NAME", "system.name", "Another system than the one it was trained on.");
  line.Setting("expert", "NAME", "expert.name", "Another expert to compare with.");
  line.Setting("episodes", "N", "evaluation.episodes", "Test episodes.");
  line.Setting("seed", "N", "seed", "Redraws the episodes, but not the system.");
  line.Settings();
  line.Flag("json", json, "Print the result as JSON.");
  Gate gate(line);
  line.Parse();
  gate.Read();

  const Stopwatch clock;
  const Trial trial = LoadAsScored(policy, line.changes(), line.registry());
  const Config* asked = line.changes().Find("evaluation");
  if (asked != nullptr && asked->Find("sample") != nullptr &&
      trial.task->evaluation().options().sample && !HasSpread(*trial.policy))
    throw InputError(
        "evaluation.sample needs a spread of actions to draw from, and this policy has none. Leave "
        "it out.");
  LateProgress progress("testing the policy");
  Json result = Assess(*trial.task, *trial.policy, trial.certificate.get(), {}, std::ref(progress));
  result["cost"] = ToJson(Cost{}, clock.seconds(), 0);
  PrintResult(result, json);
  PrintVerdict(result, json);
  return gate.Check(result);
}

}  // namespace myna
