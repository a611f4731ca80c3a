#include "core/parallel.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

TEST_CASE("a learner that is saved and loaded, on other threads, carries on bit for bit" *
          Cure("Save and Load must cover everything that changes after construction, and sums must "
               "not depend on the threads. That includes the context's policy.")) {
  for (const std::string& name : Every(Learner::kKind)) {
    CAPTURE(name);
    SetThreads(1);
    const Rig rig = PartnersOf(Learner::kKind, name);
    const auto unbroken = rig.Make<Learner>(name);
    CHECK(unbroken->progress() == 0);
    unbroken->Iterate();
    const Archive checkpoint;
    unbroken->Save(checkpoint);
    const double progress = unbroken->progress();
    const Figures expected = unbroken->Iterate();
    CHECK(unbroken->progress() > progress);

    SetThreads(2);
    const Rig other = PartnersOf(Learner::kKind, name);
    const auto resumed = Plugins().Make<Learner>(unbroken->config(), other.context);
    resumed->Load(checkpoint);
    CHECK(resumed->progress() == progress);
    CHECK(resumed->Iterate() == expected);
    CHECK(SameState(*resumed, *unbroken));
    CHECK(SameState(resumed->policy(), unbroken->policy()));
    CHECK(resumed->cost().optimizer_steps == unbroken->cost().optimizer_steps);
  }
}

}  // namespace
}  // namespace myna::testing
