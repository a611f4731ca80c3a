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
#include "plugins/common/adversarial/visit_table.h"
#include "plugins/common/nn/column_scales.h"
#include "plugins/common/reinforcement/actor.h"

namespace myna {
namespace {

/// Rewards that were all of one sign would pay for ending episodes, or for prolonging them,
/// whatever the expert did. So the absorbing state has its own, and all are standardised together.
struct Standardized {
  Standardized(const Payoff& payoff, double absorbed) {
    const double mean = View(payoff.rewards).mean();
    rewards = Table<>(View(payoff.rewards).array() - mean);
    // Far from the expert's states every row pays much less than the absorbing state can, and
    // ending would be an escape. It may gain from that only while the expert ends more than the
    // learner.
    absorbing = payoff.absorbing - (payoff.absorbing > 0 ? mean : std::max(mean, 0.0));
    spread = std::sqrt((1 - absorbed) * (rewards.view().array().square().mean() +
                                         (absorbed * absorbing * absorbing))) +
             1e-8;
    if (!std::isfinite(spread))
      throw std::runtime_error(
          "The learned reward is no longer finite. Check the options of learner.reward.");
    rewards.span() /= spread;
    absorbing /= spread;
  }

  Table<> rewards;
  double absorbing;
  double spread;
};

/// Objective (2) of the GAIL paper, by its alternating steps (3) and (4). It never reads the
/// system's own rewards.
class Gail final : public Learner {
 public:
  struct Options {
    int rounds = 60;
    Ascent ascent;
    bool continuing = false;
    double averaging = 0.15;
    Config reward = Config::Named("fourier");
    Config optimizer = Config::Named("ppo");

    void Declare(Schema& schema) {
      schema
          .Add("rounds", rounds,
               "Batches of experience. Each moves the reward, and then the policy.")
          .AtLeast(1);
      schema
          .Add("kappa", ascent.kappa,
               "The bound on the norm of the reward's parameters. logistic has none, and no use "
               "for mu or ascent_rate.")
          .Above(0);
      schema.Add("mu", ascent.mu, "The weight on half their squared norm.").Above(0);
      schema
          .Add("ascent_steps", ascent.steps,
               "Reward steps in a round; or 0 for the closed-form maximiser.")
          .AtLeast(0);
      schema.Add("ascent_rate", ascent.rate, "Their step size.").Above(0);
      schema.Add("continuing", continuing,
                 "Treat a termination as a step to the next start, as the paper's average-reward "
                 "form does, and not to an absorbing state.");
      schema
          .Add("averaging", averaging,
               "The policy returned is a mean of the iterates, over about this last share of the "
               "rounds. 0 returns the last.")
          .AtLeast(0)
          .AtMost(1);
      schema.Add("reward", reward, "The class of rewards that tells the learner from the expert.");
      schema.Add("optimizer", optimizer,
                 "What improves the policy. Its entropy weight is the paper's lambda.");
    }
  };

  Gail(Options& options, const Context& context)
      : rounds_(options.rounds),
        ascent_(options.ascent),
        continuing_(options.continuing),
        averaging_(options.averaging),
        horizon_(context.RequireSystem().horizon()),
        demonstrations_(context.RequireDemonstrations()),
        policy_(context.RequirePolicy()),
        trainable_(context.Require<Trainable>(policy_, "Choose another policy.")),
        average_(Clone(policy_, *context.registry)),
        reward_(context.registry->MakeNested<Reward>(options.reward, "fourier", context)),
        closed_form_(dynamic_cast<const ClosedForm*>(reward_.get())),
        optimizer_(context.registry->MakeNested<Optimizer>(options.optimizer, "ppo", context)) {
    const Config* actions = options.reward.Find("actions");
    sees_actions_ = demonstrations_.outline().actions &&
                    (actions == nullptr || OptionType<bool>::Read(*actions));
    if (ascent_.steps == 0) {
      context.Require<ClosedForm>(
          *reward_,
          "Set learner.ascent_steps to 1 or more, or choose the reward kernel or fourier.");
    }
  }

  Figures Iterate() override {
    if (!prepared_) Prepare();
    const Experience& experience = optimizer_->Collect(continuing_);
    const Origin& origin = policy_.origin();
    Table<> actions = Widen(experience.actions.view(), origin.action);
    policy_.spaces().action.Clip(actions.span());
    const double absorbed = Absorbed(experience);
    const Reward::Response response =
        reward_->Ascend({.observations = experience.observations.view(),
                         .actions = Narrow(actions.view(), origin.action).view(),
                         .absorbed = absorbed,
                         .origin = &origin},
                        ascent_);
    const Standardized paid(response, absorbed);

    const double slope = Slope(paid, absorbed);
    const double best_slope =
        closed_form_ == nullptr ? std::nan("")
        : ascent_.steps == 0
            ? slope
            : Slope(Standardized(closed_form_->BestResponse(ascent_), absorbed), absorbed);
    least_j_ = std::fmin(least_j_, response.stationarity + slope);
    least_i_ = std::fmin(least_i_, best_slope);
    Figures figures{{"distance", response.distance},
                    {"absorbed", absorbed},
                    {"reward_stationarity", response.stationarity},
                    {"policy_stationarity", slope},
                    {"greedy_stationarity", best_slope}};
    std::ranges::copy(findings(), std::back_inserter(figures));

    std::ranges::copy(optimizer_->Improve(paid.rewards.values(), paid.absorbing, progress()),
                      std::back_inserter(figures));
    Average();
    ++round_;
    return figures;
  }

  Figures findings() const override { return {{"J_N", least_j_}, {"I_N", least_i_}}; }
  double progress() const override { return static_cast<double>(round_) / rounds_; }
  const Policy& policy() const override { return *average_; }

  Cost cost() const override {
    Cost cost = optimizer_->cost();
    cost.expert_trajectories = shown_.expert_trajectories;
    cost.expert_queries = shown_.expert_queries;
    return cost;
  }

  void Save(Archive out) const override {
    policy_.Save(out.Scope("policy"));
    average_->Save(out.Scope("average"));
    reward_->Save(out.Scope("reward"));
    optimizer_->Save(out.Scope("optimizer"));
    shown_.Save(out.Scope("shown"));
    out.PutInteger("round", round_);
    out.PutNumber("least_j", least_j_);
    out.PutNumber("least_i", least_i_);
  }

  void Load(const Archive& in) override {
    policy_.Load(in.Scope("policy"));
    average_->Load(in.Scope("average"));
    reward_->Load(in.Scope("reward"));
    optimizer_->Load(in.Scope("optimizer"));
    shown_.Load(in.Scope("shown"));
    round_ = in.GetInteger("round");
    least_j_ = in.GetNumber("least_j");
    least_i_ = in.GetNumber("least_i");
  }

 private:
  void Prepare() {
    Origin origin = nn::ChooseOrigin(demonstrations_.episodes(), policy_.spaces());
    if (!sees_actions_) origin.action = RangeOrigin(policy_.spaces().action);
    trainable_.OfferOrigin(origin);
    VisitTable shown(policy_.spaces(), policy_.origin(), continuing_ ? 0 : horizon_);
    const Visits visits = shown.Add(demonstrations_.episodes()).visits();
    shown_ = {.expert_trajectories = std::ssize(demonstrations_.episodes()),
              .expert_queries = shown.rows()};
    trainable_.Calibrate(
        visits.observations,
        sees_actions_
            ? visits.actions
            : Narrow(ActionRange(policy_.spaces().action).view(), policy_.origin().action).view());
    reward_->Prepare(visits);
    prepared_ = true;
  }

  // The iterates of a game circle its equilibrium, so their mean is nearer to it than any one is.
  void Average() {
    auto& average = dynamic_cast<Trainable&>(*average_);
    std::vector<float> mean = average.parameters();
    const auto share = static_cast<float>(1 / (1 + (averaging_ * static_cast<double>(round_))));
    std::ranges::transform(mean, trainable_.parameters(), mean.begin(),
                           [&](float old, float now) { return std::lerp(old, now, share); });
    const Archive latest;  // For the normaliser and the deviations.
    policy_.Save(latest);
    average_->Load(latest);
    average.SetParameters(mean);
  }

  double Absorbed(const Experience& experience) const {
    double owed = 0;
    for (int row = 0; row < experience.size(); ++row) {
      if (experience.endings[row] == Ending::kTerminated) owed += horizon_ - experience.ages[row];
    }
    return owed / (owed + experience.size());
  }

  // Returns ‖∇ω F‖², in the reward's own unit. No action changes anything in the absorbing state.
  double Slope(const Standardized& paid, double absorbed) {
    return std::pow(paid.spread * (1 - absorbed), 2) *
           optimizer_->SquaredGradient(paid.rewards.values(), paid.absorbing);
  }

  int rounds_;
  Ascent ascent_;
  bool continuing_;
  double averaging_;
  int horizon_;
  Demonstrations& demonstrations_;
  Policy& policy_;
  Trainable& trainable_;
  std::unique_ptr<Policy> average_;
  std::unique_ptr<Reward> reward_;
  const ClosedForm* closed_form_;
  std::unique_ptr<Optimizer> optimizer_;
  bool sees_actions_;
  bool prepared_ = false;
  Cost shown_;
  int64_t round_ = 0;
  double least_j_ = std::nan("");
  double least_i_ = std::nan("");
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::Gail, "gail",
    "GAIL: matches the demonstrations' visits, against a reward that learns to tell them apart.")
