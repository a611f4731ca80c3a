#pragma once

#include "core/component.h"
#include "core/trajectory.h"

namespace myna {

/// A number for each test episode.
class Metric : public Component {
 public:
  static constexpr Kind kKind{.name = "metric", .folder = "metrics"};

  /// Whether the score says how far a rollout is from the expert. If it does not, the expert's own
  /// rollouts are scored too, to compare with.
  virtual bool compares() const = 0;

  /// Scores `rollout`. If the metric compares, `reference` is the expert's rollout from the same
  /// start under the same disturbances; otherwise it is `rollout` again. Neither has diverged: the
  /// caller counts such an episode as infinite error.
  virtual double Score(const Trajectory& rollout, const Trajectory& reference) const = 0;
};

}  // namespace myna
