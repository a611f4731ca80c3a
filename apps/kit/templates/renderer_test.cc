#include "core/renderer.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("each line has its time") {
  const Take take{.label = "a", .poses = {{7}, {8}}, .ending = ""};
  CHECK(Rig().Make<Renderer>("my_plugin")->Film({.text = "", .seconds_per_step = 0.5}, {take}) ==
        "a 0 7\na 0.5 8\n");
}

}  // namespace
}  // namespace myna::testing
