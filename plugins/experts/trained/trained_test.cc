#include "core/preparation.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

constexpr const char* kSpec = "trained; seed = 7; learner = {rounds = 3}";

TEST_CASE("it plays what its learner would have returned, also when it is resumed half way") {
  Rig plain(7);
  const auto learner =
      plain.WithSystem("cart_pole").WithPolicy("mlp").Make<Learner>("rl; rounds = 3");
  Finish(*learner);

  Rig rig(7);
  const auto begun = rig.WithSystem("cart_pole").Make<Expert>(kSpec);
  dynamic_cast<Preparation&>(*begun).Iterate();
  const Archive state;
  begun->Save(state);
  auto resumed = rig.Make<Expert>(kSpec);
  resumed->Load(state);
  rig.WithExpert(std::move(resumed));
  CHECK(Same(rig.Play(nullptr, 1)[0].actions, plain.Play(&learner->policy(), 1)[0].actions));
}

TEST_CASE("until it is trained it refuses to label") {
  CHECK(Refusal([] { Rig().WithSystem("cart_pole").Make<Expert>(kSpec)->Start(1); }) ==
        doctest::Contains("a run of its own"));
}

}  // namespace
}  // namespace myna::testing
