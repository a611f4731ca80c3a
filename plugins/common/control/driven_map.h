#pragma once

#include "core/control_affine.h"
#include "core/known_goal.h"
#include "core/schema.h"
#include "core/simple_system.h"
#include "plugins/common/control/matrix_options.h"
#include "plugins/common/control/start_region.h"

namespace myna {

struct EpisodeOptions {
  int horizon = 100;
  Table<> start_deviation = Scalar(1);

  void Declare(Schema& schema) {
    schema.Add("horizon", horizon, "Steps in an episode.").AtLeast(1);
    schema
        .Add("start_deviation", start_deviation,
             "Each coordinate starts normal about 0, with this deviation, or its own from a list.")
        .Above(0)
        .AtMost(1e9);
  }
};

class NormalStart {
 public:
  NormalStart(const EpisodeOptions& options, int size)
      : deviations_(VectorOption(options.start_deviation, size, "system.start_deviation")) {}

  void Draw(Random& random, VectorSpan x) const {
    random.Normal(x);
    x.array() *= View(deviations_).array();
  }

  const std::vector<double>& deviations() const { return deviations_; }

 private:
  std::vector<double> deviations_;
};

/// A system x' = f(x) + gain · u, with one unbounded action for each state and no reward.
class DrivenMap : public SimpleSystem, public ControlAffine, public KnownGoal, public KnownSpreads {
 public:
  DrivenMap(int size, double gain, const EpisodeOptions& options)
      : SimpleSystem(size, Space::Unbounded(size), options.horizon),
        gain_(gain),
        start_(options, size) {}

  /// Writes f(x).
  virtual void Drift(VectorView x, VectorSpan f) const = 0;

  void Begin(Random& random, VectorSpan x) const final { start_.Draw(random, x); }
  Outcome Step(VectorView x, VectorView u, Random& /*random*/, VectorSpan next) const final {
    Drift(x, next);
    next += gain_ * u;
    return {};
  }
  bool rewarded() const final { return false; }
  std::vector<double> goal_state() const final { return std::vector(state_size(), 0.0); }
  std::vector<double> start_spreads() const final { return start_.deviations(); }
  bool diagonal_gain() const final { return true; }
  void Gain(VectorView /*x*/, MatrixSpan g) const final { g.setConstant(gain_); }

 private:
  double gain_;
  NormalStart start_;
};

}  // namespace myna
