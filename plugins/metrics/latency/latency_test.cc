
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("it asks the controller once for each step of each episode") {
  struct Counting final : FeedbackExpert {
    void Act(VectorView /*state*/, VectorSpan /*action*/) const override { ++calls; }
    mutable int calls = 0;
  };
  Rig rig = DrifterRig({});
  CHECK(NumberAt(Findings(rig.WithExpert(std::make_unique<Counting>()), "latency"), "value") > 0);
  CHECK(dynamic_cast<const Counting&>(*rig.context.expert).calls == 1000);
}

}  // namespace
}  // namespace myna::testing
