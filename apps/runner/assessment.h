#pragma once

#include <string>
#include <vector>

#include "apps/runner/json.h"
#include "apps/runner/task.h"

namespace myna {

/// Tests a policy, sets it beside the expert or the demonstrations and beside random actions, and
/// says whether it works. Returns result.json but for what only a run knows. `warnings` come first
/// among the result's own.
Json Assess(const Task& task, const Policy& policy, const Certificate* certificate,
            std::vector<std::string> warnings, const ProgressReport& progress);

}  // namespace myna
