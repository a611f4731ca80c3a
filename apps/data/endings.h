// What a system can tell about where recorded episodes end.
#pragma once

#include "core/dataset.h"
#include "core/system.h"

namespace myna {

/// Cuts episodes that may be several joined: where the system cannot have got from one row to the
/// next, and the next could be a start; or, if it cannot replay them, at its horizon.
void SplitJoined(Dataset& data, const System& system);

/// Drops the steps after the first that the system terminates at.
/// @throws InputError if it cannot replay them.
void TrimOverruns(Dataset& data, const System& system);

/// Gives every episode an ending, and notes how.
void AssumeEndings(Dataset& data, const System& system);

}  // namespace myna
