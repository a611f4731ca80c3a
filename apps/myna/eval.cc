#include "apps/myna/commands.h"
#include "apps/myna/print_result.h"
#include "apps/runner/result.h"
#include "apps/runner/stopwatch.h"
#include "apps/runner/trial.h"

namespace myna {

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
  line.Parse();

  const Stopwatch clock;
  const Trial trial = LoadTrial(policy, line.changes(), line.registry());
  const Scores scores = trial.task->evaluation().Score(*trial.policy, trial.certificate.get());
  PrintResult(Result(scores, ToJson(Cost{}, clock.seconds(), 0), {}), json);
  return 0;
}

}  // namespace myna
