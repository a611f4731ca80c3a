#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/metric.h"
#include "core/schema.h"

namespace myna {

/// A metric on one field of the system's state.
class StateMetric : public EpisodeMetric {
 public:
  struct Options {
    std::string field = "state";
    std::optional<bool> scaled;

    void Declare(Schema& schema) {
      schema.Add("field", field, "The part of the system's state to measure.");
      schema.Add(
          "scaled", scaled,
          "Divide each coordinate by its spread over the starts, so that units do not matter. "
          "It is set among the default metrics.");
    }
  };

 protected:
  StateMetric(const Options& options, const Context& context)
      : context_(context),
        field_(context.RequireSystem().Bind(options.field, context)),
        scaled_(options.scaled.value_or(false)) {}

  const Context& context() const { return context_; }
  const Columns& field() const { return field_; }
  bool scaled() const { return scaled_; }
  /// Returns the Euclidean distance between two values of the field, scaled if that was asked for.
  double Distance(const VectorView& a, const VectorView& b) const;

  int size() const { return field_.size; }
  /// Returns the field at time t. After its end, an episode stays at its last state.
  VectorView At(const Trajectory& trajectory, int t) const { return field_(trajectory.state(t)); }
  VectorView Last(const Trajectory& trajectory) const { return At(trajectory, trajectory.steps()); }

 private:
  Context context_;
  Columns field_;
  bool scaled_;
  // Found when first needed, since an expert may have to be trained before it can act.
  mutable std::once_flag measured_;
  mutable std::vector<double> weights_;
};

}  // namespace myna
