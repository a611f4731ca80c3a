#pragma once

#include "core/control_affine.h"
#include "core/schema.h"
#include "core/simple_system.h"

namespace myna {

struct EpisodeOptions {
  int horizon = 100;
  double start_deviation = 1;

  void Declare(Schema& schema) {
    schema.Add("horizon", horizon, "Steps in an episode.").AtLeast(1);
    schema
        .Add("start_deviation", start_deviation,
             "Each coordinate starts normal about 0, with this deviation.")
        .Above(0)
        .AtMost(1e9);
  }
};

/// A system x' = f(x) + gain · u, with one unbounded action for each state and no reward.
class DrivenMap : public SimpleSystem, public ControlAffine {
 public:
  DrivenMap(int size, double gain, const EpisodeOptions& options)
      : SimpleSystem(size, Space::Unbounded(size), options.horizon),
        gain_(gain),
        start_deviation_(options.start_deviation) {}

  /// Writes f(x).
  virtual void Drift(VectorView x, VectorSpan f) const = 0;

  void Begin(Random& random, VectorSpan x) const final { random.Normal(x, start_deviation_); }
  Outcome Step(VectorView x, VectorView u, Random& /*random*/, VectorSpan next) const final {
    Drift(x, next);
    next += gain_ * u;
    return {};
  }
  bool rewarded() const final { return false; }
  bool diagonal_gain() const final { return true; }
  void Gain(VectorView /*x*/, MatrixSpan g) const final { g.setConstant(gain_); }

 private:
  double gain_;
  double start_deviation_;
};

}  // namespace myna
