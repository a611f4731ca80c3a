// The sections that run a saved policy again. If it cannot be run here, they say why.
#pragma once

#include <filesystem>
#include <optional>

#include "apps/report/page.h"
#include "core/registry.h"

namespace myna {

/// Returns the policy's and the expert's observations over a typical test episode, and where they
/// part.
Section TrajectorySection(const std::filesystem::path& run, const Config& changes,
                          const Registry& registry);

/// Returns what `myna stability` finds. Unless `wanted` says otherwise, it is empty for a system
/// that is judged by metrics of its own, such as a reward, and so has no equilibrium to hold.
Section StabilitySection(const std::filesystem::path& run, const Config& changes,
                         std::optional<bool> wanted, const Registry& registry);

}  // namespace myna
