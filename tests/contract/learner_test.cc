#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

// NaN stands for a figure that a round does not have.
bool SameFigures(const Figures& first, const Figures& second) {
  return std::ranges::equal(first, second, [](const auto& a, const auto& b) {
    return a.first == b.first &&
           (a.second == b.second || (std::isnan(a.second) && std::isnan(b.second)));
  });
}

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
    CHECK(progress > 0);
    const bool finished = progress >= 1;
    const Figures expected = finished ? Figures() : unbroken->Iterate();
    if (!finished) CHECK(unbroken->progress() > progress);

    SetThreads(2);
    const Rig other = PartnersOf(Learner::kKind, name);
    const auto resumed = Plugins().Make<Learner>(unbroken->config(), other.context);
    resumed->Load(checkpoint);
    CHECK(resumed->progress() == progress);
    if (!finished) CHECK(SameFigures(resumed->Iterate(), expected));
    CHECK(SameState(*resumed, *unbroken));
    CHECK(SameState(resumed->policy(), unbroken->policy()));
    CHECK(resumed->cost().optimizer_steps == unbroken->cost().optimizer_steps);
  }
}

}  // namespace
}  // namespace myna::testing
