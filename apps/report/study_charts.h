#pragma once

#include <filesystem>

#include "apps/report/page.h"

namespace myna {

/// Returns each metric along the budget, or else along the last axis of numbers, or else by
/// variant.
Section MetricSection(const Analysis& analysis);
Section CurveSection(const Analysis& analysis, const std::filesystem::path& folder);

}  // namespace myna
