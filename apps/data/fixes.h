#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/data/data_options.h"
#include "core/dataset.h"
#include "core/space.h"

namespace myna {

/// A fault that data may have, by the edit that would undo it.
struct Mend {
  std::string option;
  std::function<void(Dataset&)> apply;
  /// Says what was wrong and which option mends it, given the data after the edit.
  std::function<std::string(const Dataset&)> explain;
};

/// Returns the faults worth trying on data that were loaded with these options.
std::vector<Mend> Mends(const Dataset& data, const DataOptions& options, const Space& actions);

}  // namespace myna
