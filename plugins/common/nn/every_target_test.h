#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <functional>
#include <string>

namespace myna::testing {

/// Runs a check with dispatch held to each instruction set that both the build and the machine
/// have.
inline void OnEveryTarget(const std::function<void()>& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const std::string instruction_set = hwy::TargetName(target);
    CAPTURE(instruction_set);
    hwy::SetSupportedTargetsForTest(target);
    check();
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace myna::testing
