#include "core/memory.h"

#include <doctest/doctest.h>
#include <cmath>
#include <cstdlib>

#include "core/files.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

double LimitWith(const std::vector<std::pair<fs::path, std::string>>& files) {
  const fs::path root = fs::path(std::getenv("TEST_TMPDIR")) / "machine";
  remove_all(root);
  for (const auto& [file, text] : files) {
    create_directories((root / file).parent_path());
    ReplaceFile(root / file, text);
  }
  return ControlGroupLimit(root);
}

TEST_CASE("the limit is the least of a control group and its parents, in either version") {
  CHECK(LimitWith({{"proc/self/cgroup", "0::/job/step\n"},
                   {"sys/fs/cgroup/job/step/memory.max", "max\n"},
                   {"sys/fs/cgroup/job/memory.max", "3000\n"}}) == 3000);
  CHECK(LimitWith({{"proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job/step\n0::/\n"},
                   {"sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n"},
                   {"sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "2000\n"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}}) ==
        2000);
  CHECK(LimitWith({{"proc/self/cgroup", "9:memory:/docker/0f3a\n"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "500\n"}}) == 500);
  CHECK(std::isinf(LimitWith({})));
}

}  // namespace
}  // namespace myna
