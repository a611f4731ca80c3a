#include "core/simple_system.h"

#include <cmath>
#include <utility>

namespace myna {
namespace {

class SimpleBatch final : public Batch {
 public:
  SimpleBatch(const SimpleSystem& system, int slots)
      : Batch(system, slots), system_(system), next_(1, system.state_size()) {}

  void Place(MatrixView x) {
    mutable_states() = x;
    for (int slot = 0; slot < size(); ++slot) Observe(slot);
  }

 private:
  void Observe(int slot) { system_.Observe(states()[slot], mutable_observations()[slot]); }

  void Begin(int slot, Random& random) override {
    system_.Begin(random, mutable_states()[slot]);
    Observe(slot);
  }

  void Advance(MatrixView actions) override {
    for (int slot = 0; slot < size(); ++slot) {
      if (!running(slot)) continue;
      Random random = Disturbances(slot);
      next_[0].setConstant(std::nan(""));  // So that what Step leaves unwritten is noticed.
      const auto [reward, terminated] =
          system_.Step(states()[slot], actions[slot], random, next_[0]);
      mutable_states()[slot] = next_[0];
      Observe(slot);
      Report(slot, reward, terminated);
    }
  }

  const SimpleSystem& system_;
  Table<> next_;
};

}  // namespace

SimpleSystem::SimpleSystem(int state_size, Space actions, int horizon)
    : SimpleSystem(state_size,
                   {.observation = Space::Unbounded(state_size), .action = std::move(actions)},
                   horizon) {}

SimpleSystem::SimpleSystem(int state_size, Spaces spaces, int horizon)
    : System({.spaces = std::move(spaces),
              .horizon = horizon,
              .fields = {{.name = "state", .size = state_size}}}) {}

std::unique_ptr<Batch> SimpleSystem::Start(int slots) const {
  return std::make_unique<SimpleBatch>(*this, slots);
}

bool SimpleSystem::Recover(VectorView observation, VectorSpan x) const {
  if (x.size() != observation.size()) return false;
  x = observation;
  Table<> seen(1, x.size());
  Observe(View(x), seen[0]);
  return seen[0] == observation;
}

void SimpleSystem::Place(Batch& batch, MatrixView x) const {
  static_cast<SimpleBatch&>(batch).Place(x);
}

}  // namespace myna
