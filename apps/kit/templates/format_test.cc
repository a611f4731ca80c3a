#include <array>

#include "core/files.h"
#include "core/format.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it reads the action of each step") {
  const std::array<float, 6> numbers{1, 2, 3, 4, 5, 6};
  const auto path = std::filesystem::temp_directory_path() / "log.my_plugin";
  ReplaceFile(path,
              std::string_view(reinterpret_cast<const char*>(numbers.data()), sizeof numbers));
  Table<> actions(2, 1);
  Rig()
      .Make<Format>("my_plugin")
      ->Read({.path = path, .extension = "", .head = "", .size_limit = 1e6})
      .sheets[0]
      .series[1]
      .read(0, actions.span());
  remove(path);
  CHECK(actions.view() == Eigen::Vector2d(3, 6));
}

}  // namespace
}  // namespace myna::testing
