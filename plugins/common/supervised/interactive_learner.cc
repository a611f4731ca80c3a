#include "plugins/common/supervised/interactive_learner.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/formatted.h"

namespace myna {
namespace {

constexpr int kUsualRounds = 25;
constexpr int kUsualScreening = 32;
constexpr int kScreenedParts = 16;

int KeptTrajectories(InteractiveOptions& options, bool aggregate) {
  options.rounds = options.rounds.value_or(
      std::clamp(options.Trajectories() / 3, std::min(options.Trajectories(), 2), kUsualRounds));
  return aggregate ? options.Trajectories() : ((options.Trajectories() - 1) / *options.rounds) + 1;
}

const InteractiveOptions& Completed(InteractiveOptions& options) {
  if (*options.rounds > options.Trajectories()) {
    throw InputError(Formatted(
        "learner.rounds = {} is more than learner.trajectories = {}, but each round needs a "
        "trajectory.",
        *options.rounds, options.Trajectories()));
  }
  if (options.trainer.steps && !options.final_steps) {
    options.final_steps =
        std::min<int64_t>(int64_t{options.default_final_factor} * *options.trainer.steps,
                          std::numeric_limits<int>::max());
  }
  return options;
}

}  // namespace

void InteractiveOptions::Declare(Schema& schema) {
  schema
      .Add("rounds", rounds,
           Formatted(
               "Rounds of collecting and fitting, which share the trajectories evenly. By "
               "default {}, or fewer so that each has three: the first round's fit the normaliser.",
               kUsualRounds))
      .AtLeast(1);
  schema.Add("alpha", alpha, "The expert's share of the action in round k is (1 - alpha)^k.")
      .Above(0)
      .AtMost(1);
  SupervisedOptions::Declare(schema);
  schema
      .Add("final_steps", final_steps,
           Formatted("Optimizer steps in the last round. By default {} times steps; with epochs, "
                     "that round is like the others.",
                     default_final_factor))
      .AtLeast(1);
  schema
      .Add("screening", screening,
           Formatted("For each trajectory the policy also runs this many alone, and the expert "
                     "labels the few "
                     "steps before it breaks a state limit. By default {}, where there are limits "
                     "and the loss is the default.",
                     kUsualScreening))
      .AtLeast(0)
      .AtMost(1000);
}

InteractiveLearner::InteractiveLearner(InteractiveOptions& options, bool aggregate,
                                       const Context& context)
    : SupervisedLearner(options, KeptTrajectories(options, aggregate), nullptr, context),
      options_(Completed(options)),
      rounds_(options_.rounds.value_or(1)),
      aggregate_(aggregate),
      screened_(context.seed, "screened"),
      work_{0} {
  if (!options.screening && options.scaled && collector()->has_limits())
    options_.screening = options.screening = kUsualScreening;
  for (int k = 0; k < rounds_; ++k) {
    const int64_t episodes = TrajectoriesBefore(k + 1) - (aggregate ? 0 : TrajectoriesBefore(k));
    work_.push_back(work_.back() +
                    static_cast<double>(Steps(k, episodes * context.system->horizon())));
  }
}

double InteractiveLearner::ExpertWeight(int round) const { return std::pow(1 - alpha(), round); }

void InteractiveLearner::CollectRound(const Policy& policy) {
  if (!aggregate_) samples().Clear();
  const int count = TrajectoriesBefore(round_ + 1) - TrajectoriesBefore(round_);
  Collect(count, &policy, ExpertWeight(round_), samples());
  if (round_ == 0 || options_.screening.value_or(0) == 0) return;
  collector()->Screen(policy, {.stream = screened_.For(round_), .count = ScreenedFor(count)},
                      samples());
}

Figures InteractiveLearner::FitRound(const Table<>* networks) {
  Table<> own;
  if (networks == nullptr && constrained()) {
    own = Table<>(network().EvaluateFloats(samples().observations()).view());
    networks = &own;
  }
  const Blend blend{.networks = networks,
                    .expert_weight = ExpertWeight(round_),
                    .alpha = alpha(),
                    .last = round_ + 1 == rounds_};
  const int64_t steps = Steps(round_, samples().size());
  // The last fit is the one that is kept, so it is screened as it goes.
  const bool screened = blend.last && options_.screening.value_or(0) > 0 && !constrained();
  const int64_t parts = screened ? std::min<int64_t>(kScreenedParts, steps) : 1;
  double loss = 0;
  for (int64_t part = 0; part < parts; ++part) {
    if (part > 0) {
      collector()->Screen(
          network(),
          {.stream = screened_.For(-part), .count = ScreenedFor((*options_.trajectories + 3) / 4)},
          samples());
    }
    loss = Train({.fit = round_,
                  .from = steps * part / parts,
                  .to = steps * (part + 1) / parts,
                  .total = steps},
                 blend);
  }
  Figures figures{
      {"loss", loss}, {"samples", samples().size()}, {"expert_weight", blend.expert_weight}};
  std::ranges::copy(MeasureConstraints(blend), std::back_inserter(figures));
  ++round_;
  return figures;
}

void InteractiveLearner::Save(Archive out) const {
  SupervisedLearner::Save(out);
  out.PutInteger("round", round_);
}

void InteractiveLearner::Load(const Archive& in) {
  SupervisedLearner::Load(in);
  round_ = static_cast<int>(std::clamp<int64_t>(in.GetInteger("round"), 0, rounds_));
}

int InteractiveLearner::ScreenedFor(int trajectories) const {
  return static_cast<int>(std::min<int64_t>(int64_t{trajectories} * *options_.screening,
                                            std::numeric_limits<int>::max()));
}

int InteractiveLearner::TrajectoriesBefore(int round) const {
  return static_cast<int>(int64_t{*options_.trajectories} * round / rounds_);
}

int64_t InteractiveLearner::Steps(int round, int64_t samples) const {
  if (round + 1 == rounds_ && options_.final_steps) return *options_.final_steps;
  return options_.trainer.StepsFor(samples);
}

}  // namespace myna
