#include "apps/runner/task.h"
#include "apps/runner/demonstration_files.h"
#include "apps/runner/recording.h"
#include "core/policy_file.h"

namespace myna {

void TaskOptions::Declare(Schema& schema) {
  schema.Add("seed", seed, "Keys every random number of the run.").AtLeast(0);
  schema.Add("system", system, "What is controlled.");
  schema.Add("expert", expert, "The controller to imitate.");
  schema.Add("demonstrations", demonstrations, "Episodes to imitate.");
  schema.Add("evaluation", evaluation, "How the result is judged.");
}

Task::Task(const TaskOptions& options, const Registry& registry)
    : context_{.registry = &registry, .seed = options.seed, .label = "A run"} {
  if (options.system) {
    system_ = registry.Make<System>(*options.system, context_);
    context_.system = system_.get();
    context_.spaces = &system_->spaces();
  }
  const bool from_files = options.demonstrations && options.demonstrations->Find("path") != nullptr;
  if (!options.demonstrations || options.expert) context_.RequireSystem();
  if (options.expert) {
    expert_ = registry.Make<Expert>(*options.expert, context_);
    context_.expert = expert_.get();
  }
  if (from_files) {
    auto files = std::make_unique<DemonstrationFiles>(*options.demonstrations, context_);
    if (!system_) context_.spaces = &files->spaces();
    demonstrations_ = std::move(files);
  } else if (options.demonstrations) {
    demonstrations_ = std::make_unique<Recording>(*options.demonstrations, context_);
  }
  context_.demonstrations = demonstrations_.get();
  evaluation_ = std::make_unique<Evaluation>(options.evaluation, context_);
}

void Task::RequireFit(const Policy& policy, const std::filesystem::path& path) const {
  myna::RequireFit(policy, path, *context_.spaces, system_ ? system_->label() : "[demonstrations]");
}

Config Task::config() const {
  Config config;
  config.Set("seed", context_.seed);
  if (system_) config.Set("system", system_->config());
  if (expert_) config.Set("expert", expert_->config());
  if (demonstrations_) config.Set("demonstrations", demonstrations_->config());
  return config;
}

}  // namespace myna
