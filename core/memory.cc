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
namespace {

// Containers and cluster schedulers set this limit, on the process's own group or one above it.
double ControlGroupLimit() {
  double limit = std::numeric_limits<double>::infinity();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      double bytes = 0;
      if (std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> bytes) {
        limit = std::min(limit, bytes);
      }
      if (group.empty()) break;
    }
  }
  return limit;
}

}  // namespace

double MemoryLimit() {
  static const double limit = [] {
    rlimit address_space{};
    getrlimit(RLIMIT_AS, &address_space);
    return std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                     static_cast<double>(address_space.rlim_cur), ControlGroupLimit()});
  }();
  return limit;
}

void RequireMemory(double bytes, std::string_view cause) {
  if (bytes <= MemoryLimit()) return;
  throw InputError(Formatted("{} would need {:.3g} GB of memory, but {:.3g} GB is available.",
                             cause, bytes / 1e9, MemoryLimit() / 1e9));
}

}  // namespace myna
