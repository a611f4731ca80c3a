#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/optimizer.h"

namespace myna {

/// Keeps episodes running from one batch of experience to the next.
class Sampler {
 public:
  Sampler(int slots, int steps_per_slot, const Context& context);

  /// As Optimizer::Collect.
  const Experience& Collect(const Policy& policy, bool continuing);
  /// Returns the observations of a batch in which actions have the policy's spread, but ignore what
  /// they see. A policy that is not yet calibrated would act on it by the user's units.
  Table<> Glance(const Policy& policy, bool continuing);
  int64_t steps_taken() const { return steps_taken_; }

  /// A system has no way to save a batch, so each open episode is saved as its actions, and
  /// replayed.
  void Save(Archive out) const;
  void Load(const Archive& in);

 private:
  struct Slot {
    int64_t episodes = 0;  // That it has finished.
    double total = 0;      // The open episode's rewards.
    Table<> applied;       // Its actions.
  };
  // The slots that one thread steps. No result depends on how they are grouped.
  struct Group {
    int first;
    std::unique_ptr<Batch> batch;
  };

  Random Episode(int slot) const;
  int Length(int slot) const;
  void StartGroups();
  void Run(const Policy& policy, bool continuing, Group& group, std::vector<double>& totals);

  const System& system_;
  Random stream_;
  std::vector<Slot> slots_;
  std::vector<Group> groups_;
  Experience experience_;
  int64_t steps_taken_ = 0;
};

}  // namespace myna
