// The analysis behind `myna stability`.
#pragma once

#include <filesystem>

#include "apps/runner/json.h"
#include "apps/runner/trial.h"
#include "core/config.h"
#include "core/registry.h"

namespace myna {

/// A saved policy's stability, beside its expert's.
class StabilityAnalysis {
 public:
  /// `changes` may change the task as for LoadTrial. They may also name a `certificate`, and give
  /// options of the metric counterexample under `stability`.
  /// @throws InputError if the system's state cannot be set.
  StabilityAnalysis(const std::filesystem::path& policy, Config changes, const Registry& registry);

  /// Returns the verdict and its evidence.
  Json Search(const ProgressReport& progress = Unreported) const;

  /// Whether the stability paper speaks of the policy's learner, or a certificate was asked for.
  bool paper_applies() const;
  /// Adds the paper's gains, bounds and rates to what Search found.
  void AddPaper(Json& findings, const ProgressReport& progress = Unreported) const;

  /// Returns the task and the worst start: all that a replay needs.
  Config Counterexample(const Json& findings) const;

 private:
  Config certificate_;  // Empty unless one was asked for.
  Config options_;
  Trial trial_;
};

/// Runs the policy and the expert from a counterexample's start. `changes` override its task.
Json Replay(const std::filesystem::path& policy, Config counterexample, const Config& changes,
            const Registry& registry);

}  // namespace myna
