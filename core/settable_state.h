#pragma once

#include <string_view>

#include "core/system.h"

namespace myna {
inline namespace v1 {

/// The capability of a system whose field "state" is all that its future depends on, so that it can
/// be probed at states that no episode has reached.
class SettableState {
 public:
  static constexpr std::string_view kDescription = "a state that can be set";

  virtual ~SettableState() = default;

  /// Moves each slot of a batch that this system started, and that has just been reset, to a row of
  /// `x`. The observations and the other fields follow.
  virtual void Place(Batch& batch, MatrixView x) const = 0;
  /// Writes a state that would be seen as `observation`, so that recorded steps can be replayed.
  /// Returns false if observations do not tell enough for that.
  virtual bool Recover(VectorView /*observation*/, VectorSpan /*x*/) const { return false; }
};

}  // namespace v1
}  // namespace myna
