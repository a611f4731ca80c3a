#pragma once

#include <functional>
#include <limits>

#include "core/certificate.h"
#include "core/component.h"
#include "core/rollout.h"
#include "core/trajectory.h"

namespace myna {

/// A plugin of this kind derives from EpisodeMetric or LoopMetric.
class Metric : public Component {
 public:
  static constexpr Kind kKind{.name = "metric", .folder = "metrics"};

  /// Whether it says how far a controller is from the expert. If it does not, the expert is
  /// measured too, to compare with. An EpisodeMetric that does needs an expert.
  virtual bool compares() const = 0;
  /// Which way it ranks controllers, in studies and in a run's verdict.
  virtual bool higher_is_better() const { return false; }

 private:
  friend class EpisodeMetric;
  friend class LoopMetric;

  Metric() = default;
};

/// A number for each test episode.
class EpisodeMetric : public Metric {
 public:
  /// Scores `rollout`. If the metric compares, `reference` is the expert's rollout from the same
  /// start under the same disturbances; otherwise it is `rollout` again. Neither has diverged.
  virtual double Score(const Trajectory& rollout, const Trajectory& reference) const = 0;
  /// What an episode scores if either has.
  virtual double worst() const { return std::numeric_limits<double>::infinity(); }
  /// By default it follows from worst(): an error is at its worst far above zero.
  bool higher_is_better() const override { return worst() <= 0; }
};

/// A controller on the system, and what is known about it.
struct Loop {
  Driver driver;                             ///< Either the policy or the expert.
  Episodes episodes;                         ///< The test episodes. A metric may use fewer.
  const Certificate* certificate = nullptr;  ///< The one that the policy was trained with.
  /// A slow metric calls this now and then, from its own thread, with the share that it has done.
  std::function<void(double)> progress = [](double /*done*/) {};
};

/// Findings about a whole closed loop.
class LoopMetric : public Metric {
 public:
  /// Returns a table whose number `value` is the headline, with any other findings beside it. NaN
  /// stands for a figure that does not exist, and a text `note` may say why.
  virtual Config Measure(const Loop& loop) const = 0;
};

}  // namespace myna
