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
  std::optional<double> rate{};  ///< Steps a second, if the files say.
  /// Where each observation, and then each action, is in its file, such as "action[0]". It differs
  /// from the name where the file names an array's columns.
  std::vector<std::string> column_keys{};

  int64_t steps() const {
    int64_t sum = 0;
    for (const Trajectory& episode : episodes) sum += episode.steps();
    return sum;
  }
};

}  // namespace myna
