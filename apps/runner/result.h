// What runs and evaluations report, as JSON.
#pragma once

#include <string>
#include <vector>

#include "apps/runner/evaluation.h"
#include "core/learner.h"

namespace myna {

Json ToJson(const Cost& cost, double seconds, double training_seconds);

/// Returns the part of result.json that the test episodes give. Those that diverged are its
/// warnings.
Json Result(const Scores& scores);

/// Returns a metric's `value`, or else this statistic over the episodes; NaN if it has neither.
double Headline(const Json& summary, const std::string& statistic = "median");

/// Returns the name of the metric that a result is chiefly judged by: `return`, or else its first.
std::string ChiefMetric(const Json& result);

/// Returns the statistic that stands for a metric: the mean of a return, the median of an error.
inline std::string ChiefStatistic(const std::string& metric) {
  return metric == "return" ? "mean" : "median";
}

/// Returns the expert's summary of a metric, or else the demonstrations', or null. It is 0 for an
/// episode metric that compares with the expert, which a result leaves out.
Json OfExpert(const Json& result, const std::string& metric);

/// Returns the chief metric on a scale from 0 for a random policy to 1 for the expert; or NaN if
/// either end is missing or infinite.
double NormalizedScore(const Json& result);

}  // namespace myna
