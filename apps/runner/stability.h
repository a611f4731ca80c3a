// The analysis behind `myna stability`.
#pragma once

#include <filesystem>

#include "apps/runner/json.h"
#include "core/registry.h"

namespace myna {

/// A saved policy's stability, beside its expert's.
struct StabilityReport {
  Json findings;
  /// The task and the worst start found: all that a replay needs.
  Config counterexample;
};

/// `changes` may change the task as for LoadTrial, and may name a `certificate`.
/// @throws InputError if the system's state cannot be set.
StabilityReport AnalyzeStability(const std::filesystem::path& policy, Config changes,
                                 const Registry& registry);

/// Runs the policy and the expert from a counterexample's start. `changes` override its task.
Json Replay(const std::filesystem::path& policy, Config counterexample, const Config& changes,
            const Registry& registry);

}  // namespace myna
