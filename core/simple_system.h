#pragma once

#include <memory>

#include "core/settable_state.h"
#include "core/system.h"

namespace myna {

/// A system given by a pure step function. Its state is the field "state".
/// The functions are called from several threads at once.
class SimpleSystem : public System, public SettableState {
 public:
  struct Outcome {
    double reward = 0;
    bool terminated = false;
  };

  SimpleSystem(int state_size, Space actions, int horizon);
  /// For a system that overrides Observe.
  SimpleSystem(int state_size, Spaces spaces, int horizon);

  /// Draws the first state.
  virtual void Begin(Random& random, VectorSpan x) const = 0;
  /// Writes the state that follows x under action u, which lies within the action limits.
  virtual Outcome Step(VectorView x, VectorView u, Random& random, VectorSpan next) const = 0;
  /// Writes what the policy sees of x.
  virtual void Observe(VectorView x, VectorSpan observation) const { observation = x; }

  /// By default it succeeds where Observe changes nothing.
  bool Recover(VectorView observation, VectorSpan x) const override;

  std::unique_ptr<Batch> Start(int slots) const final;
  void Place(Batch& batch, MatrixView x) const final;
};

}  // namespace myna
