#include <iostream>

#include "apps/myna/commands.h"
#include "apps/myna/gate.h"
#include "apps/myna/print_result.h"
#include "apps/myna/watched_run.h"
#include "core/formatted.h"
#include "core/toml.h"

namespace myna {

int RunCommand(CommandLine& line) {
  std::optional<std::string> file;
  bool json = false;
  line.Optional("EXPERIMENT.toml", file);
  for (const std::string kind : {"system", "expert", "policy", "learner"}) {
    line.Setting(kind, "NAME", kind + ".name",
                 Formatted("The {}; see `myna list {}`.", kind, kind));
  }
  line.Setting("seed", "N", "seed", "Keys every random number of the run.");
  line.Settings();
  WatchedRun run(line);
  line.Flag("json", json, "Print the result as JSON.");
  Gate gate(line);
  line.Parse();
  gate.Read();

  Config config = file ? ReadToml(*file) : Config();
  config.Merge(line.changes());
  Experiment experiment(config, line.registry());
  const System* system = experiment.task().system();
  const Json result = run.Finish(
      experiment, config,
      file && file != "-" ? std::filesystem::path(*file).stem().string()
                          : Formatted("{}-{}", system != nullptr ? NameOf(*system) : "data",
                                      NameOf(experiment.learner())));
  PrintResult(result, json);
  if (!json) {
    const Json& cost = result.at("cost");
    const std::string data = cost.at("expert_trajectories") != 0
                                 ? cost.at("expert_trajectories").dump() + " expert trajectories"
                                 : cost.at("environment_steps").dump() + " steps of experience";
    std::cout << Formatted("Learned in {:.1f} s from {}, in {} optimizer steps; {:.1f} s in all.\n",
                           cost.at("training_seconds").get<double>(), data,
                           cost.at("optimizer_steps").get<int64_t>(),
                           cost.at("seconds").get<double>());
  }
  const std::string place = Formatted("The run is in {}\n", run.folder().string());
  if (!json) std::cout << place;
  PrintVerdict(result, json, run.early_warnings());
  if (json) std::cerr << place;
  return gate.Check(result);
}

}  // namespace myna
