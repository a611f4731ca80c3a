
#include "core/optimizer.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("it maximises the reward that it is handed, and narrows its spread as it does") {
  Rig rig = DrifterRig({.horizon = 1});
  const auto ppo = rig.WithPolicy("linear; zero_at_origin = false")
                       .Make<Optimizer>("ppo; discount = 0; steps = 16; learning_rate = 0.03");
  constexpr int kRounds = 40;
  for (int round = 0; round < kRounds; ++round) {
    const Experience& e = ppo->Collect();
    const Table<> rewards(
        -(e.actions.view().rowwise() - Eigen::RowVector2f(1, -0.5)).rowwise().squaredNorm());
    ppo->Improve(rewards.values(), 0, 1.0 * round / kRounds);
  }
  const Table<> action = Actions(*rig.context.policy, RandomRows(1, 2));
  CHECK((action[0] - Eigen::Vector2d(1, -0.5)).norm() < 0.05);
  CHECK(rig.context.policy->deviations()[0] < 0.25);
}

}  // namespace
}  // namespace myna::testing
