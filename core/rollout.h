#pragma once

#include <cstdint>
#include <vector>

#include "core/expert.h"
#include "core/policy.h"
#include "core/random.h"
#include "core/system.h"
#include "core/trajectory.h"

namespace myna {

/// Who acts. With both, the action is  w · expert + (1 − w) · policy,  clipped once; or, if it is
/// discrete, the expert's with probability w. A policy alone also keeps to its own limits. An
/// expert labels every step, whatever its weight.
struct Driver {
  const Policy* policy = nullptr;
  const Expert* expert = nullptr;
  double expert_weight = 0;  ///< Taken as 1 if there is no policy.
  bool sample = false;       ///< Draw the policy's action, and do not take the most likely.
  /// A square matrix S. The action, but not the label, gains S z for a standard normal z.
  const Table<>* noise = nullptr;
};

/// The episodes `first`, ..., `first + count − 1` of a random stream.
struct Episodes {
  Random stream;
  int64_t first = 0;
  int count = 0;
};

/// Runs the episodes to their ends, in parallel. Each comes out the same however they are grouped.
std::vector<Trajectory> Rollout(const System& system, const Driver& driver,
                                const Episodes& episodes);

/// Cuts episodes into blocks that keep every thread busy but take little memory, for callers that
/// need each trajectory only briefly.
std::vector<Episodes> Blocks(const System& system, const Episodes& episodes);

/// Return the most memory that one trajectory takes, and those of one such block.
double EpisodeBytes(const System& system);
double BlockBytes(const System& system);

}  // namespace myna
