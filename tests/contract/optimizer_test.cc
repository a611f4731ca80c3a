#include <cmath>

#include "core/optimizer.h"
#include "core/parallel.h"
#include "core/trainable.h"
#include "tests/contract/partners.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

// A bandit: episodes of one step, which pays minus the squared distance from a fixed action.
struct Bandit {
  explicit Bandit(const std::string& name, std::vector<std::string> options = {}) {
    options.insert(options.end(), {"discount = 0", "steps = 64"});
    optimizer = rig.WithPolicy("linear; zero_at_origin = false; normalize = false")
                    .Make<Optimizer>(WithAny(Optimizer::kKind, name, options));
  }
  Table<> Rewards() const {
    const Experience& e = optimizer->Collect(/*continuing=*/false);
    return Table<>(
        -(e.actions.view().rowwise() - Eigen::RowVector2f(1, -0.5)).rowwise().squaredNorm());
  }
  void Round(double progress) const { optimizer->Improve(Rewards().values(), 0, progress); }

  Rig rig = DrifterRig({.horizon = 1});
  std::unique_ptr<Optimizer> optimizer;
};

TEST_CASE("an optimizer maximises the reward that it is handed, and narrows its spread as it does" *
          Cure("Improve must climb the rewards that it is passed, not the experience's, and train "
               "the deviations too.")) {
  for (const std::string& name : Every(Optimizer::kKind)) {
    CAPTURE(name);
    const Bandit bandit(name, {"learning_rate = 0.05"});
    constexpr int kRounds = 150;
    for (int round = 0; round < kRounds; ++round) bandit.Round(1.0 * round / kRounds);
    const Table<> action = Actions(*bandit.rig.context.policy, RandomRows(1, 2));
    CHECK((action[0] - Eigen::Vector2d(1, -0.5)).norm() < 0.1);
    CHECK(bandit.rig.context.policy->deviations()[0] < 0.25);
  }
}

TEST_CASE("an optimizer's squared gradient is that of the expected reward" *
          Cure("It is the squared norm of the mean reward's gradient, by the parameters and the "
               "log deviations.")) {
  for (const std::string& name : Every(Optimizer::kKind)) {
    CAPTURE(name);
    const Bandit bandit(name);
    auto& policy = dynamic_cast<Trainable&>(*bandit.rig.context.policy);
    policy.SetParameters(std::vector<float>(policy.parameter_count()));
    // E r = −‖b − target‖² − ‖W‖² − 2 σ², with σ = 1/2. At b = 0 and W = 0, the gradient by b is
    // twice the target, and that by each log σ is −2 σ².
    CHECK(bandit.optimizer->SquaredGradient(bandit.Rewards().values(), 0) ==
          doctest::Approx(4 + 1 + 0.25 + 0.25).epsilon(0.12));
  }
}

TEST_CASE("an optimizer that is saved and loaded, on other threads, carries on bit for bit" *
          Cure("Save and Load must cover everything that changes after construction, and sums must "
               "not depend on the threads.")) {
  for (const std::string& name : Every(Optimizer::kKind)) {
    CAPTURE(name);
    SetThreads(1);
    const Bandit unbroken(name);
    unbroken.Round(0);
    const Archive state;
    unbroken.optimizer->Save(state.Scope("optimizer"));
    unbroken.rig.context.policy->Save(state.Scope("policy"));
    unbroken.Round(0.5);
    SetThreads(2);
    const Bandit resumed(name);
    resumed.optimizer->Load(state.Scope("optimizer"));
    resumed.rig.context.policy->Load(state.Scope("policy"));
    resumed.Round(0.5);
    CHECK(SameState(*resumed.rig.context.policy, *unbroken.rig.context.policy));
  }
}

}  // namespace
}  // namespace myna::testing
