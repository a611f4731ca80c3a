#pragma once

#include <string>

#include "core/metric.h"
#include "core/schema.h"

namespace myna {

/// A metric on one field of the system's state.
class StateMetric : public EpisodeMetric {
 public:
  struct Options {
    std::string field = "state";

    void Declare(Schema& schema) {
      schema.Add("field", field, "The part of the system's state to measure.");
    }
  };

 protected:
  StateMetric(const Options& options, const Context& context)
      : field_(context.RequireSystem().Bind(options.field, context)) {}

  int size() const { return field_.size; }
  /// Returns the field at time t. After its end, an episode stays at its last state.
  VectorView At(const Trajectory& trajectory, int t) const { return field_(trajectory.state(t)); }
  VectorView Last(const Trajectory& trajectory) const { return At(trajectory, trajectory.steps()); }

 private:
  Columns field_;
};

}  // namespace myna
