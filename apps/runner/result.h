// What runs and evaluations report, as JSON.
#pragma once

#include <string>
#include <vector>

#include "apps/runner/evaluation.h"
#include "core/learner.h"

namespace myna {

Json ToJson(const Cost& cost, double seconds, double training_seconds);

/// Returns the contents of result.json. Diverged test episodes add to the warnings.
Json Result(const Scores& scores, Json cost, std::vector<std::string> warnings);

}  // namespace myna
