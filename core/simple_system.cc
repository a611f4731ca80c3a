#include "core/simple_system.h"

#include <utility>

namespace myna {
namespace {

class SimpleBatch final : public Batch {
 public:
  SimpleBatch(const SimpleSystem& system, int slots) : Batch(system, slots), system_(system) {}

  void Place(MatrixView x) {
    mutable_states() = x;
    mutable_observations() = x;
  }

 private:
  void Begin(int slot, Random& random) override {
    system_.Begin(random, mutable_states()[slot]);
    mutable_observations()[slot] = states()[slot];
  }

  void Advance(MatrixView actions) override {
    for (int slot = 0; slot < size(); ++slot) {
      if (!running(slot)) continue;
      Random random = Disturbances(slot);
      const auto [reward, terminated] =
          system_.Step(observations()[slot], actions[slot], random, mutable_states()[slot]);
      mutable_observations()[slot] = states()[slot];
      Report(slot, reward, terminated);
    }
  }

  const SimpleSystem& system_;
};

}  // namespace

SimpleSystem::SimpleSystem(int state_size, Space actions, int horizon)
    : System({.spaces = {.observation = Space::Unbounded(state_size), .action = std::move(actions)},
              .horizon = horizon,
              .fields = {{.name = "state", .size = state_size}}}) {}

std::unique_ptr<Batch> SimpleSystem::Start(int slots) const {
  return std::make_unique<SimpleBatch>(*this, slots);
}

void SimpleSystem::Place(Batch& batch, MatrixView x) const {
  static_cast<SimpleBatch&>(batch).Place(x);
}

}  // namespace myna
