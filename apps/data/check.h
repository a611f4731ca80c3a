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
  /// How the steps were held against the system, if they could be.
  enum class Method : uint8_t { kNone, kReplay, kEffects };

  std::vector<Finding> findings;
  Method method = Method::kNone;
  int64_t replayed_steps = 0;
  /// The largest error of a replayed observation, or NaN if the steps could not be replayed.
  double max_step_error;
  int64_t mismatched_steps = 0;
  double replayed_return;  ///< The mean, by the system's own reward; or NaN.

  bool misleading() const;
};

/// Finds only the actions that lie outside the system's limits or choices.
std::vector<Finding> CheckActions(const Dataset& data, const System& system);

/// Says what is wrong with data that were loaded with these options: by replaying them, or else by
/// their actions' effects.
DataCheck CheckData(const Dataset& data, const DataOptions& options, const System& system);

}  // namespace myna
