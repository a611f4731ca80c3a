#pragma once

#include <cstdint>
#include <string_view>

#include "apps/runner/stopwatch.h"
#include "core/learner.h"

namespace myna {

/// Follows work that goes in rounds.
class Observer {
 public:
  virtual ~Observer() = default;

  enum class Stage : uint8_t { kExpert, kLearner, kEvaluation };

  /// Called before the first round of a stage that this process runs, with no figures, and then
  /// after each. Returns whether to go on. Evaluation has no rounds, and cannot be stopped.
  virtual bool OnProgress(Stage stage, int64_t rounds, double progress, const Figures& figures) = 0;
};

class Unwatched final : public Observer {
 public:
  bool OnProgress(Stage /*stage*/, int64_t /*rounds*/, double /*progress*/,
                  const Figures& /*figures*/) override {
    return true;
  }
};

/// Spaces checkpoints so that they take a fixed small share of the time, however large they grow.
class CheckpointTimer {
 public:
  /// Calls `write` if it is time, or if `now`.
  template <class Write>
  void Offer(bool now, const Write& write) {
    constexpr double kWorkPerCheckpoint = 100;
    if (!now && clock_.seconds() < next_) return;
    const Stopwatch writing;
    write();
    next_ = clock_.seconds() + (kWorkPerCheckpoint * writing.seconds());
  }

 private:
  Stopwatch clock_;
  double next_ = 0;
};

}  // namespace myna
