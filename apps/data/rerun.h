// A check of demonstrations that Myna recorded, on a system that cannot be set to an observation.
#pragma once

#include <vector>

#include "apps/data/check.h"
#include "apps/data/fixes.h"

namespace myna {

/// The stream that `myna record` draws its episodes from.
inline Random RecordingStream(int64_t seed) { return {seed, "demonstrations"}; }

/// Plays the episodes' actions again from their starts, if those are the ones that `myna record`
/// draws with a small seed. Returns whether that settles the check, which it then fills in: every
/// episode comes out the same, or most do to the last bit, or they do after one of the fixes.
bool CheckFromStarts(const Dataset& data, const System& system, const std::vector<Fix>& fixes,
                     DataCheck& check);

}  // namespace myna
