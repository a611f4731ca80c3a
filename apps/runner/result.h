// What runs and evaluations report, as JSON.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "apps/runner/evaluation.h"
#include "core/learner.h"

namespace myna {

using Json = nlohmann::ordered_json;

/// JSON has no infinity, so it becomes "inf" or "-inf".
Json Number(double value);
/// The inverse of Number.
double NumberOf(const Json& json);

Json ToJson(const Summaries& summaries);
Json ToJson(const Cost& cost, double seconds, double training_seconds);

/// Returns the contents of result.json. Diverged test episodes add to the warnings.
Json Result(const Scores& scores, Json cost, std::vector<std::string> warnings);

/// Writes JSON on one line, or indented, and ends it with a newline.
std::string Dump(const Json& json, bool indented);

}  // namespace myna
