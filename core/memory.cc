#include "core/memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "core/error.h"
#include "core/formatted.h"

namespace myna {

double ControlGroupLimit(const std::filesystem::path& root) {
  double limit = std::numeric_limits<double>::infinity();
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is NUMBER:CONTROLLERS:/PATH, with no controllers under version 2.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() &&
        Formatted(",{},", controllers).find(",memory,") == std::string::npos)
      continue;
    const std::filesystem::path mount = root / "sys/fs/cgroup" / controllers;
    const char* file = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    // A container may have its own group mounted as the root, and the rest of the path missing.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      if (double bytes = 0; std::ifstream(mount / group / file) >> bytes)
        limit = std::min(limit, bytes);
      if (group.empty()) break;
    }
  }
  return limit;
}

double MemoryLimit() {
  static const double limit = [] {
    rlimit address_space{};
    getrlimit(RLIMIT_AS, &address_space);
    return std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                     static_cast<double>(address_space.rlim_cur), ControlGroupLimit("/")});
  }();
  return limit;
}

void RequireMemory(double bytes, std::string_view cause) {
  if (bytes <= MemoryLimit()) return;
  throw InputError(Formatted("{} would need {:.3g} GB of memory, but {:.3g} GB is available.",
                             cause, bytes / 1e9, MemoryLimit() / 1e9));
}

}  // namespace myna
