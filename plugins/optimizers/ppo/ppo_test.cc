#include <cmath>

#include "core/optimizer.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

// Returns the mean divergence of one round's move, at a step size that is far too large.
double Move(const std::string& limit) {
  Rig rig;
  const auto ppo =
      rig.WithSystem("cart_pole")
          .WithPolicy("mlp")
          .Make<Optimizer>("ppo; steps = 16; learning_rate = 0.3; divergence_limit = " + limit);
  const Experience& e = ppo->Collect(/*continuing=*/false);
  ppo->Improve(Table<>(e.actions.view()).values(), 0, 0);
  const auto right = [](Rows<const float> logits) -> Eigen::ArrayXd {
    return 1 / (1 + (logits.col(0) - logits.col(1)).cast<double>().array().exp());
  };
  const Eigen::ArrayXd p = right(e.outputs.view());
  const Eigen::ArrayXd q = right(rig.context.policy->EvaluateFloats(e.observations.view()).view());
  return (p * (p / q).log() + (1 - p) * ((1 - p) / (1 - q)).log()).mean();
}

TEST_CASE(
    "a round's move is shortened to within the divergence limit, and no further than need be") {
  CHECK(Move("inf") > 0.1);
  CHECK(Move("0.01") <= 0.01);
  CHECK(Move("0.01") > 0.001);
}

}  // namespace
}  // namespace myna::testing
