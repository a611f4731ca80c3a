#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "core/formatted.h"

namespace myna {

/// Lets an MPC's planners, on any thread, report that a plan did not converge.
class FailedPlans {
 public:
  void Note() const { any_ = true; }

  /// `fallback` completes "There it played ...".
  std::vector<std::string> Warnings(std::string_view expert, std::string_view fallback) const {
    if (!any_) return {};
    return {Formatted("At some states the solver of {} did not converge. There it played {}.",
                      expert, fallback)};
  }

 private:
  mutable std::atomic<bool> any_ = false;
};

}  // namespace myna
