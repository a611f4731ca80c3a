#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/supervised/imitation_loss.h"
#include "plugins/common/supervised/supervised_learner.h"

namespace myna {
namespace {

/// One fit to the demonstrations, or to the expert's own episodes. A round is a stretch of that
/// fit.
class BehaviorCloning final : public SupervisedLearner {
 public:
  struct Options : SupervisedOptions {
    int rounds = 25;
    double holdout = 0;
    int patience = 8;

    Options() : SupervisedOptions(/*default_steps=*/50000) {}
    void Declare(Schema& schema) {
      SupervisedOptions::Declare(schema);
      DeclareConstraints(schema);
      schema
          .Add("rounds", rounds,
               "Stretches that the one fit is cut into, to log it and to test it on the holdout.")
          .AtLeast(1);
      schema
          .Add("holdout", holdout,
               "Share of the trajectories kept out of training. If above 0, the policy is that of "
               "the round that did best on them.")
          .AtLeast(0)
          .Below(1);
      schema
          .Add("patience", patience,
               "With a holdout, stop after this many rounds without a new best.")
          .AtLeast(1);
    }
  };

  BehaviorCloning(Options& options, const Context& context)
      : SupervisedLearner(
            options, Trajectories(options, context),
            context.demonstrations != nullptr ? &context.RequireDemonstrations() : nullptr,
            context),
        shown_(context.demonstrations != nullptr),
        options_(options),
        held_out_count_(options.holdout == 0
                            ? 0
                            : std::max(1, static_cast<int>(std::lround(options.holdout *
                                                                       options.Trajectories())))),
        held_out_(samples()),
        best_(trainable().parameters()) {
    if (held_out_count_ >= options.Trajectories()) {
      throw InputError(
          Formatted("learner.holdout = {} leaves none of learner.trajectories = {} to train on.",
                    options.holdout, options.Trajectories()));
    }
  }

  Figures Iterate() override {
    if (samples().size() == 0) CollectAll();
    const Stretch stretch{
        .fit = 0, .from = StepsBefore(round_), .to = StepsBefore(round_ + 1), .total = Steps()};
    Figures figures{{"loss", Train(stretch, {})}, {"samples", samples().size()}};
    ++round_;
    rounds_ = Rounds();
    if (held_out_.size() > 0) figures.emplace_back("holdout_loss", TestOnHoldout());
    if (progress() == 1) std::ranges::copy(MeasureConstraints({}), std::back_inserter(figures));
    return figures;
  }

  double progress() const override {
    const bool stalled = held_out_.size() > 0 && round_ - best_round_ >= options_.patience;
    return stalled ? 1 : static_cast<double>(round_) / static_cast<double>(rounds_);
  }

  void Save(Archive out) const override {
    SupervisedLearner::Save(out);
    held_out_.Save(out.Scope("held_out"));
    out.PutInteger("round", round_);
    out.PutInteger("rounds", rounds_);
    out.PutInteger("best_round", best_round_);
    out.PutNumber("best_loss", best_loss_);
    out.Put("best", best_);
  }

  void Load(const Archive& in) override {
    SupervisedLearner::Load(in);
    held_out_.Load(in.Scope("held_out"));
    round_ = in.GetInteger("round");
    rounds_ = in.GetInteger("rounds");
    best_round_ = in.GetInteger("best_round");
    best_loss_ = in.GetNumber("best_loss");
    in.Get("best", best_);
  }

 private:
  static int Trajectories(Options& options, const Context& context) {
    if (context.demonstrations == nullptr) return options.Trajectories();
    const int shown = context.demonstrations->outline().episodes;
    if (options.Trajectories(shown) <= shown) return options.Trajectories();
    throw InputError(
        Formatted("learner.trajectories = {}, but there are only {} demonstrations to train on.",
                  options.Trajectories(), shown));
  }

  void CollectAll() {
    int left = options_.Trajectories() - held_out_count_;
    if (shown_) {
      held_out_.Clear();
      Show(0, left, samples());
      Show(left, held_out_count_, held_out_);
      return;
    }
    // Adaptive noise needs a learner's errors. A short pilot fit to a fifth of the episodes makes
    // them on another fifth.
    if (const int fifth = left / 5; options_.adaptive_noise && fifth > 0) {
      Collect(fifth, nullptr, 1, samples());
      const int64_t steps = (Steps() + 4) / 5;
      Train({.fit = 1, .from = 0, .to = steps, .total = steps}, {});
      Collect(fifth, nullptr, 1, samples());
      left -= 2 * fifth;
    }
    Collect(left, nullptr, 1, samples());
    Collect(held_out_count_, nullptr, 1, held_out_);
  }

  int64_t Steps() const { return options_.trainer.StepsFor(samples().size()); }
  int64_t Rounds() const { return std::min<int64_t>(options_.rounds, Steps()); }
  int64_t StepsBefore(int64_t round) const {
    return (Steps() / Rounds() * round) + (Steps() % Rounds() * round / Rounds());
  }

  // Remembers the best parameters, and returns to them when the fit is over.
  double TestOnHoldout() {
    if (!samples().weights().empty()) held_out_.WeighBySpread(samples());
    const double loss =
        ImitationLoss(held_out_).Mean(network().EvaluateFloats(held_out_.observations()).view());
    if (loss < best_loss_) {
      best_loss_ = loss;
      best_round_ = round_;
      best_ = trainable().parameters();
    }
    if (progress() == 1) trainable().SetParameters(best_);
    return loss;
  }

  bool shown_;
  Options options_;
  int held_out_count_;
  Samples held_out_;
  int64_t round_ = 0;
  int64_t rounds_ = 1;
  int64_t best_round_ = 0;
  double best_loss_ = std::numeric_limits<double>::infinity();
  std::vector<float> best_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::BehaviorCloning, "bc",
            "Behaviour cloning: one fit to demonstrations, or to the expert's own episodes.")
