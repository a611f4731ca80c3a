#include "core/renderer.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

TEST_CASE("a renderer's bytes depend on the poses alone" *
          Cure("Show each pose, and write no time or address.")) {
  for (const std::string& name : Every(Renderer::kKind)) {
    CAPTURE(name);
    const Puppet puppet = dynamic_cast<const Drawable&>(*Rig().Make<System>("pendulum")).puppet();
    const auto film = [&](double angle) {
      return Rig().Make<Renderer>(name)->Film(
          puppet, {{.label = "a", .poses = {{0}, {angle}}, .ending = ""}});
    };
    CHECK((film(1) == film(1)));
    CHECK((film(1) != film(2)));
  }
}

}  // namespace
}  // namespace myna::testing
