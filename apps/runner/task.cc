#include "apps/runner/task.h"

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
  }
  context_.spaces = &context_.RequireSystem().spaces();
  if (options.expert) {
    expert_ = registry.Make<Expert>(*options.expert, context_);
    context_.expert = expert_.get();
  }
  if (options.demonstrations) {
    demonstrations_ = std::make_unique<Recording>(*options.demonstrations, context_);
    context_.demonstrations = demonstrations_.get();
  }
  evaluation_ = std::make_unique<Evaluation>(options.evaluation, context_);
}

Config Task::config() const {
  Config config;
  config.Set("seed", context_.seed);
  config.Set("system", system_->config());
  if (expert_) config.Set("expert", expert_->config());
  if (demonstrations_) config.Set("demonstrations", demonstrations_->config());
  return config;
}

}  // namespace myna
