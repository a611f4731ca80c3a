#include <memory>
#include <optional>

#include "core/expert.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "core/preparation.h"
#include "core/registry.h"

namespace myna {
namespace {

class Trained final : public Expert, public Preparation {
 public:
  struct Options {
    Config policy = Config::Named("mlp");
    Config learner = Config::Named("rl");
    std::optional<int64_t> seed;

    void Declare(Schema& schema) {
      schema.Add("policy", policy, "What is trained.");
      schema.Add("learner", learner, "How. It has the system, but no expert or demonstrations.");
      schema
          .Add("seed", seed,
               "Keys the training. By default, the run's seed. Fix it to give every seed the same "
               "expert.")
          .AtLeast(0);
    }
  };

  Trained(Options& options, const Context& context) : registry_(*context.registry) {
    options.seed = options.seed.value_or(context.seed);
    Context inner{.registry = context.registry,
                  .seed = *options.seed,
                  .spaces = &context.RequireSystem().spaces(),
                  .system = context.system};
    policy_ = registry_.MakeNested<Policy>(options.policy, "mlp", inner);
    inner.policy = policy_.get();
    try {
      learner_ = registry_.MakeNested<Learner>(options.learner, "rl", inner);
    } catch (const MismatchError& error) {
      throw MismatchError(
          Formatted("In {}, whose learner has only the system: {}", context.label, error.what()));
    }
  }

  Figures Iterate() override {
    Figures figures = learner_->Iterate();
    if (learner_->progress() == 1) Keep(Clone(learner_->policy(), registry_));
    return figures;
  }

  double progress() const override { return learner_ ? learner_->progress() : 1; }

  std::unique_ptr<Labeler> Start(int /*slots*/) const override {
    if (learner_) {
      throw MismatchError(Formatted(
          "Another part of the experiment queries the expert before the run starts, when {} cannot "
          "answer. Train it in a run of its own, and play that with the expert \"policy\".",
          label()));
    }
    return std::make_unique<PolicyLabeler>(*policy_);
  }

  void Save(Archive out) const override {
    out.PutInteger("finished", learner_ ? 0 : 1);
    learner_ ? learner_->Save(out.Scope("learner")) : Pack(*policy_, out);
  }

  void Load(const Archive& in) override {
    in.GetInteger("finished") != 0 ? Keep(Unpack(in, policy_->spaces(), registry_))
                                   : learner_->Load(in.Scope("learner"));
  }

 private:
  void Keep(std::unique_ptr<Policy> policy) {
    learner_.reset();
    policy_ = std::move(policy);
  }

  const Registry& registry_;
  std::unique_ptr<Policy> policy_;
  std::unique_ptr<Learner> learner_;  // Null once it has finished.
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Trained, "trained",
            "Trains a policy first, by default on the system's reward, and then plays it.")
