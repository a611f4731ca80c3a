
#include "core/ensemble.h"
#include "core/toml.h"
#include "tests/support/drifter.h"
#include "tests/support/reference.h"

namespace myna::testing {
namespace {

TEST_CASE("a mixture averages unclipped actions, and clips once") {
  const auto policy =
      Rig()
          .WithSystem(std::make_unique<Drifter>(Drifter::Settings{.limit = 1}))
          .Make<Policy>("mixture; members = ['linear', 'linear']; weights = [0.25, 0.75]");
  // Constant actions: (4, 8) and (−1, 0).
  dynamic_cast<Trainable&>(*policy).SetParameters(
      std::vector<float>{0, 0, 0, 0, 4, 8, 0, 0, 0, 0, -1, 0});
  CHECK(Actions(*policy, RandomRows(1, 2))[0] == Eigen::Vector2d(0.25, 1));
}

TEST_CASE("blending scales the old weights, and a whole share leaves only the newcomer") {
  const Rig rig = DrifterRig({});
  const auto policy = rig.Make<Policy>("mixture");
  auto& ensemble = dynamic_cast<Ensemble&>(*policy);
  ensemble.Blend(rig.Make<Policy>("linear"), 1);
  ensemble.Blend(rig.Make<Policy>("mlp"), 0.25);
  CHECK(InlineToml(*policy->config().Find("weights")) == "[0.75, 0.25]");
  const Table<> x = RandomRows(3, 2);
  CHECK(Same(Actions(*Clone(*policy, Plugins()), x), Actions(*policy, x)));
}

TEST_CASE("the gradient reaches every member, in proportion to its weight") {
  const auto policy = DrifterRig({}).Make<Policy>(
      "mixture; members = ['linear', {name = 'mlp', hidden = [3]}]; weights = [0.3, 0.7]");
  auto& trainable = dynamic_cast<Trainable&>(*policy);
  const Table<> x = RandomRows(5, 2);
  const std::vector rows{4, 0, 2};
  const SquaredError loss(x);
  std::vector<float> gradient(trainable.parameter_count());
  trainable.Gradient({.observations = Narrowed(x).view(), .rows = rows}, loss, gradient);
  const auto reference = [&](std::span<const float> at) {
    trainable.SetParameters(at);
    return loss.Of(Interpret(policy->ToGraph(), x), rows);
  };
  CHECK(GradientError(reference, trainable.parameters(), gradient) < 1e-4);
}

TEST_CASE("a member whose weight no longer matters is dropped") {
  const auto policy = DrifterRig({}).Make<Policy>("mixture; members = ['linear']");
  for (int round = 0; round < 100; ++round)
    dynamic_cast<Ensemble&>(*policy).Blend(DrifterRig({}).Make<Policy>("linear"), 0.5);
  const auto weights = OptionType<std::vector<double>>::Read(*policy->config().Find("weights"));
  CHECK(weights.size() == 33);  // 2⁻³³ is the last power above 1e-10.
  CHECK(View(weights).sum() == doctest::Approx(1).epsilon(1e-9));
}

TEST_CASE("weights must match the members and sum to 1") {
  for (const char* spec : {"mixture; weights = [0.5]", "mixture; weights = [0.5, 0.5]"}) {
    CHECK(Refusal([&] { DrifterRig({}).Make<Policy>(spec); }) ==
          doctest::Contains("policy.weights"));
  }
}

}  // namespace
}  // namespace myna::testing
