#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/data/data_options.h"
#include "core/dataset.h"
#include "core/system.h"

namespace myna {

struct Finding {
  std::string text;
  bool misleading;  ///< Whether a learner would learn something wrong.
};

struct DataCheck {
  std::vector<Finding> findings;
  /// The largest error of a replayed observation, or NaN if the steps could not be replayed.
  double max_step_error;
  int64_t mismatched_steps = 0;
  double replayed_return;  ///< The mean, by the system's own reward; or NaN.

  bool misleading() const;
};

/// Finds only the actions that lie outside the system's limits or choices.
std::vector<Finding> CheckActions(const Dataset& data, const System& system);

/// Replays data that were loaded with these options, and says what is wrong with them.
DataCheck CheckData(const Dataset& data, const DataOptions& options, const System& system);

}  // namespace myna
