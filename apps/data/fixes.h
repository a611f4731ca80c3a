#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/data/data_options.h"
#include "core/dataset.h"
#include "core/space.h"

namespace myna {

/// A fault that data may have, by the edit that would undo it.
struct Fix {
  std::string option;
  std::function<void(Dataset&)> apply;
  /// Says what was wrong and which option fixes it, given the data after the edit.
  std::function<std::string(const Dataset&)> explain;
  bool resizes = false;  ///< Whether it changes the actions' sizes, and not only signs or places.
};

/// Returns the edit that numbers discrete actions from the other end.
Fix Reversal(const Space& actions);

/// Returns the faults worth trying on data that were loaded with these options.
std::vector<Fix> Fixes(const Dataset& data, const DataOptions& options, const Space& actions);

}  // namespace myna
