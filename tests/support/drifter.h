// A system and expert small enough to work out by hand.
#pragma once

#include <limits>
#include <memory>

#include "core/control_affine.h"
#include "core/expert.h"
#include "core/simple_system.h"
#include "tests/support/rig.h"

namespace myna::testing {

/// x' = growth x + G u + noise w in the plane, with G = [[2, 1], [0, 1]], and reward −‖x‖.
class Drifter final : public SimpleSystem, public ControlAffine {
 public:
  struct Settings {
    int horizon = 10;
    double growth = 1;
    double noise = 0;
    double limit = std::numeric_limits<double>::infinity();  ///< On each action.
    double fence =
        std::numeric_limits<double>::infinity();  ///< An episode ends beyond this radius.
  };

  explicit Drifter(const Settings& settings);

  void Begin(Random& random, VectorSpan x) const override { random.Normal(x); }
  Outcome Step(VectorView x, VectorView u, Random& random, VectorSpan next) const override;
  bool diagonal_gain() const override { return false; }
  void Gain(VectorView /*x*/, MatrixSpan g) const override { g << 2, 1, 0, 1; }

 private:
  Settings settings_;
};

/// u = −x / 4.
class Damper final : public FeedbackExpert {
 public:
  void Act(VectorView state, VectorSpan action) const override { action = -state / 4; }
};

/// Returns a rig that has both.
Rig DrifterRig(const Drifter::Settings& settings, int64_t seed = 0);

/// Returns a trajectory of the plane through the given points, with no actions.
Trajectory Path(const std::vector<std::vector<double>>& points);

}  // namespace myna::testing
