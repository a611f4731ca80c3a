#pragma once

#include "core/system.h"

namespace myna {

/// Whether an axis has both its limits. One such as the largest float stands for none.
inline bool IsLimited(const Space& space, int axis) {
  return space.high[axis] - space.low[axis] < kDivergence;
}

}  // namespace myna
