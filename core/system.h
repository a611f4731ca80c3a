#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/component.h"
#include "core/matrix.h"
#include "core/random.h"
#include "core/space.h"

namespace myna {

/// An episode has diverged once an action, observation or state is NaN or larger than this. The
/// square of such a number still fits a float.
inline constexpr double kDivergence = 1e18;

enum class Ending : uint8_t {
  kRunning,
  kTerminated,  ///< The task ended: a goal or a fall.
  kTruncated,   ///< The horizon was reached.
  kDiverged,
};

/// A named part of a system's state. By convention "state" is the x of x' = f(x, u).
struct Field {
  std::string name;
  int size;
};

/// Where a field lies in a row of states.
struct Columns {
  int first = 0;
  int size = 0;

  VectorView operator()(const VectorView& row) const { return {row.data() + first, size}; }
};

struct SystemSpec {
  Spaces spaces;
  int horizon;
  std::vector<Field> fields;  ///< In the order of their columns.
};

class Batch;

/// An immutable description of a task. All mutable state lives in the batches that it starts, so
/// that each thread can run its own.
class System : public Component {
 public:
  static constexpr Kind kKind{.name = "system", .folder = "systems"};

  explicit System(SystemSpec spec);

  const Spaces& spaces() const { return spec_.spaces; }
  int horizon() const { return spec_.horizon; }
  /// The total size of the fields.
  int state_size() const { return state_size_; }

  /// Whether its rewards mean something.
  virtual bool rewarded() const { return true; }
  /// The metrics to report by default. If it names none, the runner chooses.
  virtual std::vector<std::string> usual_metrics() const { return {}; }

  /// Returns the columns of a field, for the component that `context` is making.
  /// @throws MismatchError, naming both parties, if there is no such field.
  Columns Bind(std::string_view field, const Context& context) const;

  /// Returns `slots` episodes, each of which must be reset before it runs.
  virtual std::unique_ptr<Batch> Start(int slots) const = 0;

 private:
  SystemSpec spec_;
  int state_size_ = 0;
};

/// Episodes that step together, one a row. What happens in a slot must depend only on that slot's
/// random stream and actions. This class keeps the clocks and detects time-outs and divergence.
class Batch {
 public:
  Batch(const System& system, int slots);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch();

  /// Begins an episode whose start and disturbances all come from `episode`.
  void Reset(int slot, Random episode);
  /// Steps the running slots. One that has ended keeps its last observation until it is reset.
  void Step(MatrixView actions);
  /// Lets episodes run past the system's horizon, to study where a loop ends up.
  void LiftHorizon() { horizon_ = 0; }
  /// Ends a running episode now, as a time limit would.
  void Abandon(int slot) { slots_[slot].ending = Ending::kTruncated; }

  int size() const { return static_cast<int>(slots_.size()); }
  MatrixView observations() const { return observations_.view(); }
  /// The fields, side by side.
  MatrixView states() const { return states_.view(); }
  /// The reward of the slot's last step.
  double reward(int slot) const { return slots_[slot].reward; }
  Ending ending(int slot) const { return slots_[slot].ending; }
  bool running(int slot) const { return ending(slot) == Ending::kRunning; }
  /// The steps since the slot was reset.
  int steps(int slot) const { return slots_[slot].steps; }
  /// Returns the stream for the disturbances of the slot's present step.
  Random Disturbances(int slot) const { return slots_[slot].random.For(steps(slot)); }

 protected:
  /// Writes the slot's first observation and state.
  virtual void Begin(int slot, Random& random) = 0;
  /// Writes the next observation and state of each running slot, and may call Report for it.
  virtual void Advance(MatrixView actions) = 0;

  MatrixSpan mutable_observations() { return observations_.span(); }
  MatrixSpan mutable_states() { return states_.span(); }
  /// Without this call, the step's reward is 0 and the episode goes on.
  void Report(int slot, double reward, bool terminated);
  /// Ends the episode after this step by a time limit of its own, short of the horizon.
  void Truncate(int slot) { slots_[slot].truncated = true; }

 private:
  struct Slot {
    Random random = Random::Silent();
    int steps = 0;
    double reward = 0;
    bool terminated = false;
    bool truncated = false;
    Ending ending = Ending::kTruncated;
  };

  bool Diverged(int slot) const;

  int horizon_;
  std::vector<Slot> slots_;
  Table<> observations_;
  Table<> states_;
};

/// Whether every number is within ±kDivergence, and so none is NaN.
inline bool IsTame(const VectorView& values) {
  // The sum is NaN or infinite if any term is, and it vectorizes. Only a huge one needs a look.
  return values.cwiseAbs().sum() <= kDivergence || (values.array().abs() <= kDivergence).all();
}

}  // namespace myna
