#pragma once

#include <memory>

#include "apps/runner/stopwatch.h"
#include "apps/runner/task.h"
#include "core/config.h"
#include "core/learner.h"
#include "core/registry.h"

namespace myna {

/// Every component of a run, made and checked. Making one does no work and writes nothing.
class Experiment {
 public:
  /// @throws InputError for an invalid option, or components that do not fit.
  Experiment(const Config& config, const Registry& registry);

  /// Every option, resolved. It identifies the run, and running it repeats the run.
  const Config& config() const { return config_; }
  const Task& task() const { return *task_; }
  /// Since this began to be made, which includes reading the data.
  double seconds() const { return clock_.seconds(); }
  Learner& learner() { return *learner_; }

 private:
  Config MakePolicy(const Config& config);

  Stopwatch clock_;
  std::unique_ptr<Task> task_;
  std::unique_ptr<Policy> policy_;
  std::unique_ptr<Learner> learner_;
  Config config_;
};

}  // namespace myna
