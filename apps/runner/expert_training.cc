#include "apps/runner/expert_training.h"

#include "apps/runner/file_lock.h"
#include "apps/runner/identity.h"
#include "core/formatted.h"
#include "core/preparation.h"
#include "core/safetensors.h"

namespace myna {
namespace {

constexpr FileFormat kFormat{.name = "myna-expert", .version = 1};

Config Identity(const Task& task) {
  return Config::Entries{{"system", task.system()->config()}, {"expert", task.expert()->config()}};
}

}  // namespace

bool NeedsTraining(const Task& task) {
  const auto* work = dynamic_cast<const Preparation*>(task.expert());
  return work != nullptr && work->progress() < 1;
}

bool TrainExpert(const Task& task, const std::filesystem::path& file, Observer& observer) {
  if (!NeedsTraining(task)) return true;
  Expert& expert = *task.expert();
  auto& work = dynamic_cast<Preparation&>(expert);
  const Config identity = Identity(task);
  int64_t rounds = 0;
  if (exists(file)) {
    const TensorFile saved = ReadTensorFile(file, kFormat);
    if (const auto key = RunDifference(saved.config, identity))
      throw InputError(Formatted("{} holds another expert: its {} differs.", file.string(), *key));
    expert.Load(saved.archive.Scope("expert"));
    rounds = saved.archive.GetInteger("rounds");
  }

  CheckpointTimer timer;
  bool go_on = work.progress() == 1 ||
               observer.OnProgress(Observer::Stage::kExpert, rounds, work.progress(), {});
  while (go_on && work.progress() < 1) {
    const Figures figures = work.Iterate();
    go_on = observer.OnProgress(Observer::Stage::kExpert, ++rounds, work.progress(), figures);
    if (file.empty()) continue;
    timer.Offer(!go_on || work.progress() == 1, [&] {
      Archive out;
      expert.Save(out.Scope("expert"));
      out.PutInteger("rounds", rounds);
      WriteTensorFile(file, kFormat, identity, out);
    });
  }
  return go_on;
}

bool ShareExpert(const Task& task, const std::filesystem::path& folder, Observer& observer) {
  if (!NeedsTraining(task)) return true;
  const std::string name = Fingerprint(Identity(task));
  const FileLock lock = FileLock::Wait(folder / ("." + name + ".lock"));
  // Without locks, two cells could write the file at once. Each then trains its own, to the same
  // bits.
  return TrainExpert(task, lock.exclusive() ? folder / (name + ".safetensors") : "", observer);
}

}  // namespace myna
