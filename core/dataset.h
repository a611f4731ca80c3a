#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/space.h"
#include "core/trajectory.h"

namespace myna {

/// Recorded episodes. Unlike a rollout, one may lack its last observation, and it has no states or
/// labels. Its ending is kRunning where that is not known.
struct Dataset {
  std::vector<Trajectory> episodes;
  std::vector<std::string> observation_names;
  std::vector<std::string> action_names;  ///< None if there are only observations.
  std::optional<Space> action_space;      ///< Likewise.
  bool rewarded = false;                  ///< If not, the rewards are zeros.
  /// Sentences on what was assumed, left out or filled in.
  std::vector<std::string> notes;

  int64_t steps() const {
    int64_t sum = 0;
    for (const Trajectory& episode : episodes) sum += episode.steps();
    return sum;
  }
};

}  // namespace myna
