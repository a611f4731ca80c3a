#include "apps/runner/run.h"

#include <cmath>
#include <format>
#include <iostream>
#include <utility>

#include "apps/myna/commands.h"
#include "apps/myna/interruption.h"
#include "apps/myna/print_result.h"
#include "apps/myna/progress.h"
#include "core/toml.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

class Display final : public Observer {
 public:
  bool OnProgress(Stage stage, int64_t rounds, double progress, const Figures& figures) override {
    if (std::exchange(stage_, stage) != stage) progress_.emplace();
    std::string status = rounds == 0 ? "starting" : std::format("round {}", rounds);
    if (!figures.empty() && !std::isnan(figures[0].second))
      status += std::format(", {} {:.4g}", figures[0].first, figures[0].second);
    progress_->Update(progress, (stage == Stage::kExpert ? "the expert: " : "") + status);
    // Once learning is over, what is left is saved or quick to do again, so signals act at once.
    if (stage == Stage::kLearner && progress == 1) interruption_.reset();
    return !Interruption::requested();
  }

 private:
  std::optional<Stage> stage_;
  std::optional<Progress> progress_;
  std::optional<Interruption> interruption_{std::in_place};
};

}  // namespace

int RunCommand(CommandLine& line) {
  std::optional<std::string> file;
  std::optional<std::string> out;
  bool resume = false;
  bool json = false;
  line.Optional("EXPERIMENT.toml", file);
  for (const std::string kind : {"system", "expert", "policy", "learner"}) {
    line.Setting(kind, "NAME", kind + ".name",
                 std::format("The {}; see `myna list {}`.", kind, kind));
  }
  line.Setting("seed", "N", "seed", "Keys every random number of the run.");
  line.Settings();
  line.Value("out", "DIR", out, "The run folder. By default, a new one under runs/.");
  line.Flag("resume", resume, "Carry on from the folder's checkpoint, if it has one.");
  line.Flag("json", json, "Print the result as JSON.");
  line.Parse();

  Config config = file ? ReadToml(*file) : Config();
  config.Merge(line.changes());
  Experiment experiment(config, line.registry());
  const fs::path name =
      file ? fs::path(*file).stem().string()
           : std::format("{}-{}", NameOf(experiment.task().system()), NameOf(experiment.learner()));
  const RunFolder folder(
      out ? fs::path(*out) : RunFolder::Choose("runs" / name, experiment.config(), resume),
      experiment.config(), resume);

  const std::optional<Json> result = [&] {
    Display display;
    return Run(experiment, folder, display);
  }();
  if (!result) {
    std::cerr << std::format(
        "myna: Stopped, with the work so far saved in {}. Add --resume to carry on.\n",
        folder.path().string());
    Interruption::Exit();
  }
  PrintResult(*result, json);
  if (!json) {
    const Json& cost = result->at("cost");
    const std::string data = cost.at("expert_trajectories") != 0
                                 ? cost.at("expert_trajectories").dump() + " expert trajectories"
                                 : cost.at("environment_steps").dump() + " steps of experience";
    std::cout << std::format("Learned in {:.1f} s from {}, in {} optimizer steps.\n",
                             cost.at("training_seconds").get<double>(), data,
                             cost.at("optimizer_steps").get<int64_t>());
  }
  (json ? std::cerr : std::cout) << std::format("The run is in {}\n", folder.path().string());
  return 0;
}

}  // namespace myna
