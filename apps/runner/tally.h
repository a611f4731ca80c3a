#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "core/component.h"
#include "core/space.h"
#include "core/system.h"
#include "core/trajectory.h"

namespace myna {

/// Counts how one controller's episodes went, whatever the metrics are.
struct Tally {
  int terminated = 0;
  int truncated = 0;
  int diverged = 0;
  int violating = 0;        ///< Those that broke a state limit.
  double worst_excess = 0;  ///< As Excess measures it.
  /// Some episode ended a thousand times as far from its start as its first ten steps went.
  bool blew_up = false;
  /// Summed over the episodes, and over as many first steps as the demonstrations last.
  double early_rewards = 0;
  double early_steps = 0;
  double best_reward = -std::numeric_limits<double>::infinity();  ///< Of any one of those steps.

  int episodes() const { return terminated + truncated + diverged; }
  /// Counts an episode's ending, and the rewards of its first `steps`.
  void Add(const Trajectory& episode, int steps);
};

/// Fills in tallies.
class Tallier {
 public:
  /// The context has a system.
  explicit Tallier(const Context& context);

  bool has_limits() const { return limits_.has_value(); }
  /// Unless the system has a goal, an episode's is where its reference from the expert ends; or
  /// with no `references`, where it ends itself.
  void Add(const std::vector<Trajectory>& episodes, const std::vector<Trajectory>& references,
           int early_steps, Tally& tally) const;

 private:
  Columns state_;
  std::vector<double> goal_;
  std::optional<Space> limits_;
};

}  // namespace myna
