#pragma once

#include <filesystem>
#include <memory>

#include "apps/runner/task.h"
#include "core/policy.h"

namespace myna {

/// A saved policy, and a task to try it on.
struct Trial {
  std::unique_ptr<Policy> policy;
  std::unique_ptr<Task> task;
  std::unique_ptr<Certificate>
      certificate;  ///< The one it was trained with, if that fits the task.
  Config trained_with;
};

/// Loads a policy with the task that it was trained on, as changed by `changes`. If those name
/// another system, the saved system's options and expert are left behind; likewise another expert.
/// @throws InputError if the file is damaged, or the policy does not fit the task.
Trial LoadTrial(const std::filesystem::path& path, const Config& changes, const Registry& registry);

}  // namespace myna
