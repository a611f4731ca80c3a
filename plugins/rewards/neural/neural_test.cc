
#include <Eigen/SVD>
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

TEST_CASE(
    "with spectral norms every layer stays within 1, and a shift's distance nears its length") {
  const Spaces spaces{Space::Unbounded(2), Space::Unbounded(2)};
  const auto reward = Plugins().Make<Reward>(
      Spec("neural; norm = 'spectral'; hidden = [120, 90]; actions = false"), {.spaces = &spaces});
  const Table<float> expert(RandomRows(2000, 2).view());
  const Table<float> shifted(expert.view().rowwise() + Eigen::RowVector2f(0.6, -0.8));
  const Visits a{.observations = expert.view(), .actions = expert.view(), .absorbed = 0};
  reward->Prepare(a);
  // The class is 1-Lipschitz, so the Wasserstein distance of 1 bounds it.
  const double distance = reward->Distance(
      a, {.observations = shifted.view(), .actions = shifted.view(), .absorbed = 0});
  CHECK(distance < 1.02);
  CHECK(distance > 0.8);

  const Archive state;
  reward->Save(state);
  for (const auto& [name, columns] :
       {std::pair{"layers.0.weights", 120}, {"layers.1.weights", 90}, {"layers.2.weights", 1}}) {
    Table<float> weights(0, columns);
    state.Get(name, weights);
    CHECK(Eigen::JacobiSVD<Eigen::MatrixXf>(weights.view()).singularValues()[0] <= 1 + 1e-6);
  }
}

}  // namespace
}  // namespace myna::testing
