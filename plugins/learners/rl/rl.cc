#include <algorithm>
#include <cmath>
#include <memory>

#include "core/optimizer.h"
#include "core/plugin.h"
#include "core/registry.h"

namespace myna {
namespace {

class Reinforcement final : public Learner {
 public:
  struct Options {
    int rounds = 60;
    Config optimizer = Config::Named("ppo");

    void Declare(Schema& schema) {
      schema.Add("rounds", rounds, "Batches of experience to collect and learn from.").AtLeast(1);
      schema.Add("optimizer", optimizer, "What improves the policy.");
    }
  };

  Reinforcement(Options& options, const Context& context)
      : rounds_(options.rounds), policy_(context.RequirePolicy()) {
    if (!context.RequireSystem().rewarded()) {
      throw context.Mismatch(*context.system, "a reward",
                             "Imitate an expert with bc, dagger or cmile.");
    }
    optimizer_ = context.registry->MakeNested<Optimizer>(options.optimizer, "ppo", context);
  }

  Figures Iterate() override {
    const Experience& experience = optimizer_->Collect(/*continuing=*/false);
    // The first rewards that are not all zero set the unit for good.
    if (unit_ == 0) unit_ = View(experience.rewards).norm() / std::sqrt(experience.size());
    const Table<> rewards(View(experience.rewards) / (unit_ > 0 ? unit_ : 1));
    Figures figures{
        {"return", experience.returns.empty() ? std::nan("") : View(experience.returns).mean()}};
    std::ranges::copy(optimizer_->Improve(rewards.values(), /*absorbing=*/0, progress()),
                      std::back_inserter(figures));
    ++round_;
    return figures;
  }

  double progress() const override { return static_cast<double>(round_) / rounds_; }
  const Policy& policy() const override { return policy_; }
  Cost cost() const override { return optimizer_->cost(); }

  void Save(Archive out) const override {
    policy_.Save(out.Scope("policy"));
    optimizer_->Save(out.Scope("optimizer"));
    out.PutInteger("round", round_);
    out.PutNumber("unit", unit_);
  }

  void Load(const Archive& in) override {
    policy_.Load(in.Scope("policy"));
    optimizer_->Load(in.Scope("optimizer"));
    round_ = in.GetInteger("round");
    unit_ = in.GetNumber("unit");
  }

 private:
  int rounds_;
  Policy& policy_;
  std::unique_ptr<Optimizer> optimizer_;
  int64_t round_ = 0;
  double unit_ = 0;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Reinforcement, "rl",
            "Reinforcement learning on the system's own reward, to make an expert.")
