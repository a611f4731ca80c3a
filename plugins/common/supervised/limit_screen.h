#pragma once

#include "core/rollout.h"
#include "plugins/common/control/model.h"

namespace myna {

/// Runs a policy alone on the episodes, and returns the states that led up to its worst excess in
/// each one where it passed a limit. Such moments are too rare in ordinary episodes to be learned
/// well. The steps taken are added to `steps`.
Table<> StatesBeforeExcesses(const Model& model, const Policy& policy, const Space& limits,
                             VectorView goal, const Episodes& episodes, int64_t& steps);

}  // namespace myna
