#pragma once

#include <string>
#include <vector>

#include "core/config.h"
#include "core/demonstrations.h"
#include "core/space.h"

namespace myna {

/// The table [demonstrations].
class DemonstrationSource : public Demonstrations {
 public:
  /// Returns every option, resolved.
  virtual Config config() const = 0;
  /// Sentences on what was assumed or found, for the result's warnings.
  virtual std::vector<std::string> notes() const { return {}; }
  /// Each episode's, if the data have rewards and no expert is there to be measured.
  virtual std::vector<double> returns() const { return {}; }
  /// Returns the names of the `observations` and `actions`, if they have any.
  virtual Config columns() const { return {}; }
};

}  // namespace myna
