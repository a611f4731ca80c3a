#include <chrono>
#include <future>

#include "core/control_affine.h"
#include "core/settable_state.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

// Plays valid actions that depend only on the episode and the step, and returns what one slot saw.
Table<> Watch(const System& system, Batch& batch, int watched) {
  const Space& space = system.spaces().action;
  for (int slot = 0; slot < batch.size(); ++slot)
    batch.Reset(slot, Random(1, "contract").For(slot - watched));
  Table<> seen(0, system.state_size() + system.spaces().observation.size() + 1);
  Table<> actions(batch.size(), space.size());
  for (int t = 0; batch.running(watched); ++t) {
    for (int slot = 0; slot < batch.size(); ++slot)
      Random(slot - watched, "action").For(t).Normal(actions[slot]);
    if (space.discrete) actions.span() = actions.view().cwiseAbs().array().round();
    space.Clip(actions.span());
    batch.Step(actions.view());
    seen.Resize(t + 1);
    seen[t] << batch.states()[watched], batch.observations()[watched], batch.reward(watched);
  }
  return seen;
}

TEST_CASE("a system's first observation and step are finite" *
          Cure("Write every number of the state and the observation, and no NaN.")) {
  for (const std::string& name : Every(System::kKind)) {
    CAPTURE(name);
    const auto system = Rig().Make<System>(name);
    const bool finite = Watch(*system, *system->Start(1), 0)[0].allFinite();
    CHECK(finite);
  }
}

TEST_CASE("a system's batches run side by side on threads" *
          Cure("Const methods run on several threads at once. Keep scratch memory on the stack, or "
               "in the Batch.")) {
  for (const std::string& name : Every(System::kKind)) {
    CAPTURE(name);
    const auto system = Rig().Make<System>(name);
    const Table<> alone = Watch(*system, *system->Start(1), 0);
    // Long enough that the threads take turns even on one busy core.
    const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    const auto repeats = [&] {
      bool same = true;
      for (const auto batch = system->Start(8); same && std::chrono::steady_clock::now() < until;)
        same = Same(Watch(*system, *batch, 7), alone);
      return same;
    };
    auto other = std::async(std::launch::async, repeats);
    const bool same_as_alone = repeats() && other.get();
    CHECK(same_as_alone);
  }
}

TEST_CASE("an episode depends on neither its slot, its neighbours nor what the slot ran before" *
          Cure("Draw every random number from the Random that you are given, and keep nothing "
               "between episodes outside the batch's own slot.")) {
  for (const std::string& name : Every(System::kKind)) {
    CAPTURE(name);
    const auto system = Rig().Make<System>(name);
    const Table<> alone = Watch(*system, *system->Start(1), 0);
    const auto crowd = system->Start(19);
    CHECK(alone.rows() > 0);
    CHECK(Same(Watch(*system, *crowd, 0), alone));
    CHECK(Same(Watch(*system, *crowd, 18), alone));
  }
}

TEST_CASE("a system's saved options make the same system under another seed" *
          Cure("Fill a seed for random parameters into the options, in the constructor, so that it "
               "is saved.")) {
  for (const std::string& name : Every(System::kKind)) {
    CAPTURE(name);
    const auto system = Rig(3).Make<System>(name);
    const auto again = Plugins().Make<System>(system->config(), Rig(4).context);
    CHECK(Same(Watch(*system, *system->Start(1), 0), Watch(*again, *again->Start(1), 0)));
  }
}

TEST_CASE("a slot that has ended stays as it is" *
          Cure("Advance must pass over the slots that are not running.")) {
  for (const std::string& name : Every(System::kKind)) {
    CAPTURE(name);
    const auto system = Rig().Make<System>(name);
    const auto batch = system->Start(1);
    const Table<> seen = Watch(*system, *batch, 0);
    batch->Step(Table<>(1, system->spaces().action.size()).view());
    CHECK(batch->steps(0) == seen.rows());
    CHECK(batch->states()[0].cwiseEqual(seen[seen.rows() - 1].head(system->state_size())).all());
  }
}

TEST_CASE("a control-affine system's gain is the effect of an action on its next state" *
          Cure("Gain must be the derivative of the next state by the action.")) {
  int checked = 0;
  for (const std::string& name : Every(System::kKind)) {
    CAPTURE(name);
    const auto system = Rig().Make<System>(name);
    const auto* affine = dynamic_cast<const ControlAffine*>(system.get());
    if (affine == nullptr) continue;
    const Columns x = system->Bind("state", {});
    const int m = system->spaces().action.size();
    const auto batch = system->Start(m + 1);
    for (int slot = 0; slot <= m; ++slot) batch->Reset(slot, Random(2, "contract"));
    Table<> gain(affine->diagonal_gain() ? 1 : x.size, m);
    affine->Gain(x(batch->states()[0]), gain.span());
    Table<> actions(m + 1, m);
    actions.span().diagonal().setConstant(0.01);
    batch->Step(actions.view());
    for (int j = 0; j < m; ++j) {
      for (int i = 0; i < x.size; ++i) {
        const double claimed = affine->diagonal_gain() ? gain[0][j] * (i == j) : gain[i][j];
        CHECK((x(batch->states()[j])[i] - x(batch->states()[m])[i]) / 0.01 ==
              doctest::Approx(claimed));
      }
    }
    ++checked;
  }
  if (!OnlySubject()) CHECK(checked > 0);
}

TEST_CASE("a slot that is placed at a state shows what an episode that reached it shows" *
          Cure("Place must write the observation and every field, as Begin does.")) {
  for (const std::string& name : Every(System::kKind)) {
    CAPTURE(name);
    const auto system = Rig().Make<System>(name);
    const auto* settable = dynamic_cast<const SettableState*>(system.get());
    if (settable == nullptr) continue;
    const auto reached = system->Start(1);
    const auto placed = system->Start(1);
    reached->Reset(0, Random(1, "contract"));
    placed->Reset(0, Random::Silent());
    const Columns x = system->Bind("state", {});
    settable->Place(*placed, reached->states().middleCols(x.first, x.size));
    CHECK(placed->observations() == reached->observations());
    CHECK(placed->states() == reached->states());
  }
}

}  // namespace
}  // namespace myna::testing
