#include "apps/runner/experiment.h"

#include <filesystem>
#include <optional>

#include "apps/runner/identity.h"
#include "core/formatted.h"
#include "core/policy_file.h"
#include "core/toml.h"

namespace myna {

Experiment::Experiment(const Config& config, const Registry& registry) {
  TaskOptions options;
  Config policy;
  std::optional<Config> learner;
  Schema schema;
  options.Declare(schema);
  schema.Add("policy", policy, "What is learned.");
  schema.Add("learner", learner, "How it is learned.");
  schema.Read(Relocated(config), "an experiment");

  task_ = std::make_unique<Task>(options, registry);
  config_ = task_->config();
  config_.Set("policy", MakePolicy(policy));
  if (!learner) {
    throw InputError(
        Formatted("A run needs a learner. Name one under [learner] or with --learner. {}",
                  Suggest("", registry.Names(Learner::kKind))));
  }
  if (task_->demonstrations() != nullptr && task_->demonstrations()->outline().episodes == 0)
    throw InputError("demonstrations.holdout = 1 leaves nothing to train on.");
  Context context = task_->context();
  context.policy = policy_.get();
  const Demonstrations* shown = task_->demonstrations();
  const int claims = shown != nullptr ? shown->claims() : 0;
  learner_ = registry.Make<Learner>(*learner, context);
  if (options.demonstrations && shown->claims() == claims) {
    throw options.demonstrations->Error(Formatted(
        "would be ignored by {}. Leave the table out, or choose bc or gail.", learner_->label()));
  }
  config_.Set("learner", learner_->config());
  config_.Set("evaluation", task_->evaluation().config());
}

// Returns the table [policy], resolved.
Config Experiment::MakePolicy(const Config& config) {
  const Context& context = task_->context();
  const Config* from = config.Find("from");
  if (from == nullptr) {
    Config named = config;
    if (named.Find("name") == nullptr) named.Set("name", std::string("mlp"));
    policy_ = context.registry->Make<Policy>(named, context);
    return policy_->config();
  }

  const auto file = OptionType<std::filesystem::path>::Read(*from);
  const SavedPolicy saved = LoadPolicy(file, *context.registry);
  task_->RequireFit(saved, file);
  // It is rebuilt on this system's spaces, whose action limits may differ from those it was saved
  // with.
  const Archive state;
  Pack(*saved.policy, state);
  policy_ = Unpack(state, *context.spaces, *context.registry);

  // The file fixes every option. The checksum makes its contents part of the run's identity.
  Config resolved = policy_->config();
  resolved.Set("from", file.string());
  resolved.Set("checksum", saved.checksum);
  for (const auto& [key, value] : *config.If<Config::Entries>()) {
    const Config* fixed = resolved.Find(key);
    if (&value == from || (fixed != nullptr && !FirstDifference(*fixed, value))) continue;
    throw value.Error(
        Formatted("is {}, but the policy in {} has {}. Remove the key, or name another file.",
                  InlineToml(value), file.string(),
                  fixed != nullptr ? InlineToml(*fixed) : "no such option"));
  }
  return resolved;
}

}  // namespace myna
