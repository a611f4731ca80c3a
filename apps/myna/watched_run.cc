#include "apps/myna/watched_run.h"

#include <sys/prctl.h>
#include <cmath>
#include <iostream>
#include <utility>

#include "apps/myna/print_result.h"
#include "apps/myna/progress.h"
#include "apps/runner/former_defaults.h"
#include "apps/runner/interruption.h"
#include "core/formatted.h"
#include "core/toml.h"

namespace myna {
namespace {

class Display final : public Observer {
 public:
  bool OnProgress(Stage stage, int64_t rounds, double progress, const Figures& figures) override {
    if (stage == Stage::kEvaluation) {
      testing_.value()(progress);
      return true;
    }
    if (std::exchange(stage_, stage) != stage) progress_.emplace();
    std::string status = rounds == 0 ? "starting" : Formatted("round {}", rounds);
    if (!figures.empty() && !std::isnan(figures[0].second))
      status += Formatted(", {} {:.4g}", figures[0].first, figures[0].second);
    progress_->Update(progress, (stage == Stage::kExpert ? "the expert: " : "") + status);
    // Once learning is over, what is left is saved or quick to do again, so signals act at once.
    if (stage == Stage::kLearner && progress == 1) {
      interruption_.reset();
      testing_.emplace("testing the policy");
    }
    return !Interruption::requested();
  }

 private:
  std::optional<Stage> stage_;
  std::optional<Progress> progress_;
  std::optional<LateProgress> testing_;
  std::optional<Interruption> interruption_{std::in_place};
};

}  // namespace

WatchedRun::WatchedRun(CommandLine& line) {
  line.Value("out", "DIR", out_, "The run folder. By default, a new one under runs/.");
  line.Flag("resume", resume_, "Carry on from the folder's checkpoint, if it has one.");
  line.Value("study", "DIR", study_,
             "Run as a cell of the sweep in DIR: share its trained experts, and end if the sweep "
             "is killed.");
}

bool WatchedRun::Resumes(const Config& config, const std::string& name) const {
  return resume_ &&
         (out_ ? RunFolder::HoldsThisRun(*out_, config)
               : RunFolder::Find("runs" / std::filesystem::path(name), config).has_value());
}

Json WatchedRun::Finish(Experiment& experiment, const Config& given, const std::string& name) {
  Config former = UnderFormerDefaults(given, experiment.config());
  // That a run is of version 1 shows in the other options that differ.
  if (FirstDifference(former, experiment.config()) && !Resumes(former, name))
    former = WithOtherPin(given, former).value_or(former);
  if (Resumes(experiment.config(), name) || !Resumes(former, name))
    return FinishAsItIs(experiment, name);
  Warn(Formatted("This run began when {} had another default, and keeps that.",
                 FirstDifference(former, experiment.config()).value_or("an option")));
  Experiment begun(ParseToml(ToToml(former), {.name = kConfigFileName, .folder = "."}),
                   *experiment.task().context().registry);
  return FinishAsItIs(begun, name);
}

Json WatchedRun::FinishAsItIs(Experiment& experiment, const std::string& name) {
  if (study_) prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A run that an earlier Myna accepted must still go on.
  if (!resume_ && experiment.task().evaluation().options().sample &&
      !experiment.learner().learns_spread() && !HasSpread(experiment.learner().policy())) {
    throw InputError(
        Formatted("evaluation.sample needs a spread of actions to draw from, which {} does not "
                  "learn. Leave it out.",
                  experiment.learner().label()));
  }
  folder_ =
      out_ ? std::filesystem::path(*out_)
           : RunFolder::Choose("runs" / std::filesystem::path(name), experiment.config(), resume_);
  const RunFolder folder(folder_, experiment.config(), resume_);
  early_warnings_ = experiment.task().warnings();
  for (const std::string& warning : early_warnings_) Warn(warning);
  std::optional<Json> result = [&] {
    Display display;
    return Run(experiment, folder, display,
               study_ ? std::filesystem::path(*study_) / ".experts" : "");
  }();
  if (result) return *std::move(result);
  std::cerr << Formatted(
      "myna: Stopped, with the work so far saved in {}. Add --resume to carry on.\n",
      folder_.string());
  Interruption::Exit();
}

}  // namespace myna
