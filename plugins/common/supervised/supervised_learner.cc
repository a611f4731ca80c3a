#include "plugins/common/supervised/supervised_learner.h"

#include <format>
#include <limits>
#include <optional>

#include "core/memory.h"
#include "plugins/common/supervised/imitation_loss.h"

namespace myna {
namespace {

std::optional<InputGain> GainFor(LossKind loss, const Context& context) {
  if (loss == LossKind::kNorm) return std::nullopt;
  return InputGain(context, R"(Set learner.loss = "norm".)");
}

const TrainerOptions& Completed(SupervisedOptions& options) {
  options.trainer.Complete(options.default_steps);
  return options.trainer;
}

}  // namespace

void SupervisedOptions::Declare(Schema& schema) {
  schema.Add("trajectories", trajectories, "Episodes that the expert labels, in all.").AtLeast(1);
  schema.Choice("loss", loss, {"norm", "weighted_norm"},
                "A sample's loss is |u - u*|, or |g(x)(u - u*)| on a control-affine system.");
  trainer.Declare(schema, default_steps);
}

SupervisedLearner::SupervisedLearner(SupervisedOptions& options, const Context& context)
    : system_(context.RequireSystem()),
      expert_(context.RequireExpert()),
      network_(context.RequirePolicy()),
      trainable_(context.Require<Trainable>(network_, "Choose another policy.")),
      episodes_(context.seed, "train"),
      samples_(system_.spaces(), GainFor(options.loss, context)),
      trainer_(Completed(options), trainable_, context.seed) {
  const double most = static_cast<double>(options.trajectories) * system_.horizon();
  const std::string cause = std::format("learner.trajectories = {}, with a horizon of {},",
                                        options.trajectories, system_.horizon());
  // A growing table, and then a checkpoint, each hold the samples a second time.
  RequireMemory((most * (2 * samples_.BytesPerSample() + sizeof(int))) + BlockBytes(system_),
                cause);
  if (most > std::numeric_limits<int>::max()) {
    throw InputError(std::format("{} gives more than the limit of 2^31 - 1 samples.", cause));
  }
}

void SupervisedLearner::Collect(int count, const Policy* policy, double expert_weight,
                                Samples& samples) {
  const Driver driver{.policy = policy, .expert = &expert_, .expert_weight = expert_weight};
  const Episodes episodes{.stream = episodes_, .first = cost_.expert_trajectories, .count = count};
  for (const Episodes& block : Blocks(system_, episodes)) {
    for (const Trajectory& trajectory : Rollout(system_, driver, block)) {
      samples.Add(trajectory);
      // The step on which an episode diverged was taken, though it is not kept.
      const int diverged = trajectory.diverged() ? 1 : 0;
      diverged_ += diverged;
      cost_.expert_queries += trajectory.steps() + diverged;
      cost_.environment_steps += trajectory.steps() + diverged;
    }
  }
  cost_.expert_trajectories += count;
}

double SupervisedLearner::Train(const Stretch& stretch) {
  cost_.optimizer_steps += stretch.to - stretch.from;
  return trainer_.Train(samples_, ImitationLoss(samples_), stretch);
}

std::vector<std::string> SupervisedLearner::warnings() const {
  if (diverged_ == 0) return {};
  return {
      std::format("{} of {} training episodes diverged.", diverged_, cost_.expert_trajectories)};
}

void SupervisedLearner::Save(Archive out) const {
  network_.Save(out.Scope("network"));
  samples_.Save(out.Scope("samples"));
  trainer_.Save(out.Scope("trainer"));
  cost_.Save(out.Scope("cost"));
  out.PutInteger("diverged", diverged_);
}

void SupervisedLearner::Load(const Archive& in) {
  network_.Load(in.Scope("network"));
  samples_.Load(in.Scope("samples"));
  trainer_.Load(in.Scope("trainer"));
  cost_.Load(in.Scope("cost"));
  diverged_ = in.GetInteger("diverged");
}

}  // namespace myna
