#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "core/demonstrations.h"
#include "core/optimizer.h"
#include "core/plugin.h"
#include "core/registry.h"
#include "core/reward.h"
#include "core/trainable.h"

namespace myna {
namespace {

/// Objective (2) of the GAIL paper, by its alternating steps (3) and (4). It never reads the
/// system's own rewards.
class Gail final : public Learner {
 public:
  struct Options {
    int rounds = 60;
    Ascent ascent;
    Config reward = Config::Named("fourier");
    Config optimizer = Config::Named("ppo");

    void Declare(Schema& schema) {
      schema
          .Add("rounds", rounds,
               "Batches of experience. Each moves the reward, and then the policy.")
          .AtLeast(1);
      schema.Add("kappa", ascent.kappa, "The bound on the norm of the reward's parameters.")
          .Above(0);
      schema.Add("mu", ascent.mu, "The weight on half their squared norm.").Above(0);
      schema
          .Add("ascent_steps", ascent.steps,
               "Reward steps in a round; or 0 for the closed-form maximiser.")
          .AtLeast(0);
      schema.Add("ascent_rate", ascent.rate, "Their step size.").Above(0);
      schema.Add("reward", reward, "The class of rewards that tells the learner from the expert.");
      schema.Add("optimizer", optimizer,
                 "What improves the policy. Its entropy weight is the paper's lambda.");
    }
  };

  Gail(Options& options, const Context& context)
      : rounds_(options.rounds),
        ascent_(options.ascent),
        horizon_(context.RequireSystem().horizon()),
        demonstrations_(context.RequireDemonstrations()),
        policy_(context.RequirePolicy()),
        trainable_(context.Require<Trainable>(policy_, "Choose another policy.")),
        reward_(context.registry->MakeNested<Reward>(options.reward, "fourier", context)),
        optimizer_(context.registry->MakeNested<Optimizer>(options.optimizer, "ppo", context)) {}

  Figures Iterate() override {
    if (!prepared_) Prepare();
    const Experience& experience = optimizer_->Collect();
    Table<> actions(experience.actions.view());
    policy_.spaces().action.Clip(actions.span());
    double owed = 0;
    for (int row = 0; row < experience.size(); ++row) {
      if (experience.endings[row] == Ending::kTerminated) owed += horizon_ - experience.ages[row];
    }
    const double absorbed = owed / (owed + experience.size());

    const Reward::Response response =
        reward_->Ascend({.observations = experience.observations.view(),
                         .actions = Table<float>(actions.view()).view(),
                         .absorbed = absorbed},
                        ascent_);

    // Rewards that were all of one sign would pay for ending episodes, or for prolonging them,
    // whatever the expert did. So the absorbing state has its own, and all are standardised
    // together.
    const double mean = View(response.rewards).mean();
    const Table<> centred(View(response.rewards).array() - mean);
    const double absorbing = response.absorbing - mean;
    const double spread = std::sqrt((1 - absorbed) * (centred.view().array().square().mean() +
                                                      (absorbed * absorbing * absorbing))) +
                          1e-8;

    Figures figures{{"distance", response.distance},
                    {"reward_stationarity", response.stationarity},
                    {"absorbed", absorbed}};
    std::ranges::copy(optimizer_->Improve(Table<>(centred.view() / spread).values(),
                                          absorbing / spread, progress()),
                      std::back_inserter(figures));
    ++round_;
    return figures;
  }

  double progress() const override { return static_cast<double>(round_) / rounds_; }
  const Policy& policy() const override { return policy_; }

  Cost cost() const override {
    Cost cost = optimizer_->cost();
    cost.expert_trajectories = shown_.expert_trajectories;
    cost.expert_queries = shown_.expert_queries;
    return cost;
  }

  void Save(Archive out) const override {
    policy_.Save(out.Scope("policy"));
    reward_->Save(out.Scope("reward"));
    optimizer_->Save(out.Scope("optimizer"));
    shown_.Save(out.Scope("shown"));
    out.PutInteger("round", round_);
  }

  void Load(const Archive& in) override {
    policy_.Load(in.Scope("policy"));
    reward_->Load(in.Scope("reward"));
    optimizer_->Load(in.Scope("optimizer"));
    shown_.Load(in.Scope("shown"));
    round_ = in.GetInteger("round");
  }

 private:
  void Prepare() {
    const Spaces& spaces = policy_.spaces();
    Table<float> observations(0, spaces.observation.size());
    Table<float> actions(0, spaces.action.size());
    double owed = 0;
    for (const Trajectory& episode : demonstrations_.episodes()) {
      for (Table<float>* table : {&observations, &actions})
        table->Resize(table->rows() + episode.steps());
      observations.span().bottomRows(episode.steps()) =
          episode.observations.view().topRows(episode.steps()).cast<float>();
      actions.span().bottomRows(episode.steps()) = episode.actions.view().cast<float>();
      if (episode.ending == Ending::kTerminated) owed += horizon_ - episode.steps();
    }
    shown_ = {.expert_trajectories = std::ssize(demonstrations_.episodes()),
              .expert_queries = actions.rows()};
    trainable_.Calibrate(observations.view(), actions.view());
    reward_->Prepare({.observations = observations.view(),
                      .actions = actions.view(),
                      .absorbed = owed / (owed + static_cast<double>(actions.rows()))});
    prepared_ = true;
  }

  int rounds_;
  Ascent ascent_;
  int horizon_;
  Demonstrations& demonstrations_;
  Policy& policy_;
  Trainable& trainable_;
  std::unique_ptr<Reward> reward_;
  std::unique_ptr<Optimizer> optimizer_;
  bool prepared_ = false;
  Cost shown_;
  int64_t round_ = 0;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::Gail, "gail",
    "GAIL: matches the demonstrations' visits, against a reward that learns to tell them apart.")
