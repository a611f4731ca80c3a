#pragma once

#include <optional>
#include <vector>

#include "core/metric.h"
#include "plugins/common/stability/closed_loop.h"

namespace myna {

/// A metric that probes the closed loop at any states. It is for one thread at a time.
class ProbingMetric : public LoopMetric {
 protected:
  explicit ProbingMetric(const Context& context)
      : model_(context, "Leave this metric out."), expert_(context.expert) {}

  const Model& model() const { return model_; }
  /// Null if there is no expert.
  const ClosedLoop* ExpertLoop() const;
  ClosedLoop LoopOf(const Driver& driver) const;

 private:
  Model model_;
  const Expert* expert_;
  mutable std::optional<ClosedLoop> expert_loop_;
};

/// Returns at most the first `count` of the episodes.
Episodes FirstOf(const Episodes& episodes, int count);

/// Returns the middle value, or the upper of the two; NaN if there are none.
double Median(std::vector<double> values);

}  // namespace myna
