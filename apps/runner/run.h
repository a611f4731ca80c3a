#pragma once

#include <optional>

#include "apps/runner/experiment.h"
#include "apps/runner/result.h"
#include "apps/runner/run_folder.h"

namespace myna {

/// Follows a run.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Called before the first round that this process runs, with no figures, and then after each.
  /// Returns whether to go on.
  virtual bool OnProgress(int64_t rounds, double progress, const Figures& figures) = 0;
};

/// Learns, from the folder's checkpoint if it has one, then evaluates, and fills the folder.
/// Returns the result, which for a finished run is the stored one; or nothing, after a checkpoint,
/// if the observer stopped it.
std::optional<Json> Run(Experiment& experiment, const RunFolder& folder, Observer& observer);

}  // namespace myna
