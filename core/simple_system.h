#pragma once

#include <memory>

#include "core/settable_state.h"
#include "core/system.h"

namespace myna {

/// A system given by a pure step function. The policy observes the whole state, which is also the
/// field "state". The functions are called from several threads at once.
class SimpleSystem : public System, public SettableState {
 public:
  struct Outcome {
    double reward = 0;
    bool terminated = false;
  };

  SimpleSystem(int state_size, Space actions, int horizon);

  /// Draws the first state.
  virtual void Begin(Random& random, VectorSpan x) const = 0;
  /// Writes the state that follows x under action u, which lies within the action limits.
  virtual Outcome Step(VectorView x, VectorView u, Random& random, VectorSpan next) const = 0;

  std::unique_ptr<Batch> Start(int slots) const final;
  void Place(Batch& batch, MatrixView x) const final;
};

}  // namespace myna
