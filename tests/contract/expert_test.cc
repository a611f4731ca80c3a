#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

TEST_CASE("an expert writes the whole of each action" *
          Cure("Write every number of the action, and no NaN.")) {
  for (const std::string& name : Every(Expert::kKind)) {
    CAPTURE(name);
    const Rig rig = PartnersOf(Expert::kKind, name);
    const auto batch = rig.context.system->Start(1);
    batch->Reset(0, Random(0, "test"));
    Table<> action(1, rig.context.spaces->action.size());
    action.span().setConstant(std::nan(""));
    rig.context.expert->Start(1)->Label(*batch, action.span());
    CHECK(action.view().allFinite());
  }
}

TEST_CASE("an expert keeps its own episodes finite, and labels each the same in any batch" *
          Cure("Keep a slot's memory in the Labeler, apart from the other slots', and forget it "
               "where the slot's steps are 0.")) {
  for (const std::string& name : Every(Expert::kKind)) {
    CAPTURE(name);
    const Rig rig = PartnersOf(Expert::kKind, name);
    const auto crowd = rig.Play(nullptr, 7);
    for (const Trajectory& trajectory : crowd) {
      CHECK_FALSE(trajectory.diverged());
      CHECK(trajectory.labels.rows() == trajectory.steps());
    }
    const auto alone = Rollout(*rig.context.system, {.expert = rig.context.expert},
                               {.stream = Random(0, "test"), .first = 5, .count = 1});
    CHECK(Same(alone[0], crowd[5]));
  }
}

}  // namespace
}  // namespace myna::testing
