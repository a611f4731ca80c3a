
#include "core/reward.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("training moves the hidden layers, and each unit keeps weights of norm 1") {
  const Spaces spaces{Space::Unbounded(2), Space::Unbounded(2)};
  const auto reward = Plugins().Make<Reward>(Spec("neural; hidden = [8, 5]; learning_rate = 0.05"),
                                             {.spaces = &spaces});
  const auto weights = [&] {
    const Archive state;
    reward->Save(state);
    Table<float> table(0, 5);
    state.Get("layers.1.weights", table);
    return table;
  };
  const Table<float> before = weights();
  const Table<float> expert(RandomRows(100, 2).view());
  const Table<float> other(3 * RandomRows(100, 2, 1).view());
  reward->Prepare({.observations = expert.view(), .actions = expert.view(), .absorbed = 0});
  reward->Ascend({.observations = other.view(), .actions = other.view(), .absorbed = 0},
                 {.steps = 10});
  CHECK((weights().view() - before.view()).norm() > 0.1);
  CHECK(weights().view().colwise().norm().isOnes(1e-5));
}

}  // namespace
}  // namespace myna::testing
