#include "core/optimizer.h"
#include "core/trainable.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("its step is the step size times the gradient, in units of the advantages' deviation") {
  Rig rig = DrifterRig({.horizon = 1});
  const auto optimizer =
      rig.WithPolicy("linear; zero_at_origin = false; output_gain = 0; normalize = false")
          .Make<Optimizer>(
              "policy_gradient; discount = 0; steps = 512; learning_rate = 0.1; gradient_limit = "
              "inf");
  // The reward is 100 times the first action, whose deviation is 1/2.
  const Experience& e = optimizer->Collect(/*continuing=*/false);
  optimizer->Improve(Table<>(100 * e.actions.view().col(0)).values(), 0, 0);
  const Table<> bias = Actions(*rig.context.policy, Table<>(1, 2));
  CHECK((bias[0] - Eigen::Vector2d(0.1 * 100 / 50, 0)).norm() < 0.005);
  CHECK(optimizer->cost().optimizer_steps == 1);
}

}  // namespace
}  // namespace myna::testing
