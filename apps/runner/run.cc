#include "apps/runner/run.h"

#include <algorithm>
#include <cerrno>
#include <format>
#include <fstream>
#include <system_error>

#include "apps/runner/assessment.h"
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
      : experiment_(experiment),
        task_(experiment.task()),
        learner_(experiment.learner()),
        folder_(folder) {}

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

  Json Finish(Observer& observer) {
    Config trained_with = task_.config();
    trained_with.Set("learner", learner_.config());
    if (task_.demonstrations() != nullptr)
      trained_with.Set("columns", task_.demonstrations()->columns());
    SavePolicy(folder_.policy(), learner_.policy(), trained_with, learner_.certificate(),
               task_.expert());
    Json result = Assess(
        task_, learner_.policy(), learner_.certificate(), learner_.warnings(),
        [&](double done) { observer.OnProgress(Observer::Stage::kEvaluation, 0, done, {}); });
    if (!learner_.findings().empty()) result["learner"] = ToJson(learner_.findings());
    result["cost"] = CostSoFar();
    result["version"] = kVersion;
    result["config_crc32"] = folder_.checksum();
    ReplaceFile(folder_.result(), Dump(result, /*indented=*/true));
    return result;
  }

 private:
  double Seconds() const { return earlier_seconds_ + experiment_.seconds(); }
  Json CostSoFar() const { return ToJson(learner_.cost(), Seconds(), training_seconds_); }

  std::string LogLine(const Figures& figures) const {
    Json line = {{"round", rounds_}};
    line.update(ToJson(figures));
    line.update(CostSoFar());
    const int every = task_.evaluation().options().every;
    if (every > 0 && rounds_ % every == 0) {
      line["metrics"] = task_.evaluation().Score(learner_.policy(), learner_.certificate()).learner;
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

  const Experiment& experiment_;
  const Task& task_;
  Learner& learner_;
  const RunFolder& folder_;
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
  return runner.Finish(observer);
}

}  // namespace myna
