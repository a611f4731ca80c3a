// What is suspect in data that could be read. Each function adds to their notes.
#pragma once

#include <vector>

#include "apps/data/provenance.h"
#include "core/dataset.h"

namespace myna {

/// Names the episodes that have, or lack, rewards, an ending or a last observation unlike the rest.
void NoteUnlikeEpisodes(Dataset& data, const std::vector<Provenance>& origins);

/// Names the first cell of each column that lies far beyond all its other values, as a sentinel
/// does.
void NoteWildReadings(Dataset& data, const std::vector<Provenance>& origins);

/// Names the rows of nothing but zeros that end an episode, as a preallocated array leaves them.
void NoteZeroTails(Dataset& data, const std::vector<Provenance>& origins);

/// Names the episodes that repeat another. `origins` may be empty.
void NoteRepeats(Dataset& data, const std::vector<Provenance>& origins);

/// Names the actions that are a copy of an observation.
void NoteCopiedActions(Dataset& data);

/// Names the single columns of 0 and 1 among real actions.
void NoteFlagsAmongActions(Dataset& data);

}  // namespace myna
