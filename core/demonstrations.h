#pragma once

#include <vector>

#include "core/trajectory.h"

namespace myna {

/// Episodes to imitate. They are fetched when first asked for, and are the same every time.
class Demonstrations {
 public:
  virtual ~Demonstrations() = default;

  /// Context::RequireDemonstrations calls this, so that those that nothing uses can be refused.
  virtual void Claim() = 0;
  /// Their `actions` are the demonstrator's.
  virtual const std::vector<Trajectory>& episodes() = 0;
  /// More of the same, which no learner may train on. There may be none.
  virtual const std::vector<Trajectory>& held_out() = 0;
};

}  // namespace myna
