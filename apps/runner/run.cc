#include "apps/runner/run.h"

#include <algorithm>
#include <cerrno>
#include <format>
#include <fstream>
#include <system_error>

#include "apps/runner/expert_training.h"
#include "apps/runner/stopwatch.h"
#include "apps/runner/version.h"
#include "core/files.h"
#include "core/policy_file.h"

namespace myna {
namespace {

class Runner {
 public:
  Runner(Experiment& experiment, const RunFolder& folder)
      : task_(experiment.task()), learner_(experiment.learner()), folder_(folder) {}

  void Restore(const Archive& in) {
    learner_.Load(in.Scope("learner"));
    rounds_ = in.GetInteger("rounds");
    earlier_seconds_ = in.GetNumber("seconds");
    training_seconds_ = in.GetNumber("training_seconds");
    log_ = in.GetText("log");
  }

  // Returns whether learning is complete.
  bool Learn(Observer& observer) {
    ReplaceFile(folder_.log(), log_);  // Drops the lines of rounds that will be run again.
    std::ofstream log(folder_.log(), std::ios::app);
    CheckpointTimer timer;
    bool go_on = observer.OnProgress(Observer::Stage::kLearner, rounds_, learner_.progress(), {});
    while (go_on && learner_.progress() < 1) {
      const Stopwatch round;
      const Figures figures = learner_.Iterate();
      training_seconds_ += round.seconds();
      ++rounds_;

      const std::string line = LogLine(figures);
      log_ += line;
      if (!(log << line << std::flush)) {
        throw std::system_error(errno, std::generic_category(),
                                folder_.log().string() + " cannot be written");
      }
      go_on = observer.OnProgress(Observer::Stage::kLearner, rounds_, learner_.progress(), figures);
      timer.Offer(!go_on || learner_.progress() == 1, [&] { Checkpoint(); });
    }
    return go_on;
  }

  Json Finish() {
    Config trained_with = task_.config();
    trained_with.Set("learner", learner_.config());
    std::vector<std::string> warnings = learner_.warnings();
    if (const DemonstrationSource* shown = task_.demonstrations()) {
      trained_with.Set("columns", shown->columns());
      std::ranges::copy(shown->notes(), std::back_inserter(warnings));
    }
    SavePolicy(folder_.policy(), learner_.policy(), trained_with, learner_.certificate(),
               task_.expert());
    Json result = Result(Score(), CostSoFar(), warnings);
    if (!learner_.findings().empty()) result["learner"] = ToJson(learner_.findings());
    if (const Json shown = task_.demonstrations() != nullptr
                               ? Summarized(task_.demonstrations()->returns())
                               : Json();
        !shown.is_null())
      result["demonstration_metrics"]["return"] = shown;
    const Scores chance = task_.system() != nullptr ? task_.evaluation().ScoreChance() : Scores();
    if (task_.system() != nullptr) result["random_metrics"] = chance.learner;
    // On a scale that starts at a blow-up, almost any policy would score 1.
    result["score"] = chance.blew_up ? Json() : Number(NormalizedScore(result));
    result["version"] = kVersion;
    result["config_crc32"] = folder_.checksum();
    ReplaceFile(folder_.result(), Dump(result, /*indented=*/true));
    return result;
  }

 private:
  Scores Score() const {
    return task_.evaluation().Score(learner_.policy(), learner_.certificate());
  }
  double Seconds() const { return earlier_seconds_ + clock_.seconds(); }
  Json CostSoFar() const { return ToJson(learner_.cost(), Seconds(), training_seconds_); }

  std::string LogLine(const Figures& figures) const {
    Json line = {{"round", rounds_}};
    line.update(ToJson(figures));
    line.update(CostSoFar());
    const int every = task_.evaluation().options().every;
    if (every > 0 && rounds_ % every == 0) {
      line["metrics"] = Score().learner;
    }
    return Dump(line, /*indented=*/false);
  }

  void Checkpoint() const {
    Archive out;
    learner_.Save(out.Scope("learner"));
    out.PutInteger("rounds", rounds_);
    out.PutNumber("seconds", Seconds());
    out.PutNumber("training_seconds", training_seconds_);
    out.PutText("log", log_);
    folder_.WriteCheckpoint(out);
  }

  const Task& task_;
  Learner& learner_;
  const RunFolder& folder_;
  Stopwatch clock_;
  int64_t rounds_ = 0;
  double earlier_seconds_ = 0;
  double training_seconds_ = 0;
  std::string log_;
};

}  // namespace

std::optional<Json> Run(Experiment& experiment, const RunFolder& folder, Observer& observer,
                        const std::filesystem::path& shared_experts) {
  std::optional<Json> stored = folder.ReadResult();
  if (stored && exists(folder.policy())) return stored;
  Runner runner(experiment, folder);
  if (!(shared_experts.empty() ? TrainExpert(experiment.task(), folder.expert(), observer)
                               : ShareExpert(experiment.task(), shared_experts, observer)))
    return std::nullopt;
  if (const std::optional<Archive> checkpoint = folder.ReadCheckpoint())
    runner.Restore(*checkpoint);
  if (!runner.Learn(observer)) return std::nullopt;
  return runner.Finish();
}

}  // namespace myna
