#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "apps/study/plan.h"

namespace myna {

/// What has become of a cell.
struct Outcome {
  enum class Status : uint8_t { kMissing, kFailed, kDone };

  Status status = Status::kMissing;
  std::string failure;
  /// Every number of its result, by such names as "return.median", "score" and "cost.seconds".
  Figures figures;
  std::vector<std::string> warnings;
  std::string version;
  std::vector<std::string> higher_is_better;  ///< The metrics that say so.
};

/// Returns one for each of the plan's cells.
std::vector<Outcome> ReadOutcomes(const Plan& plan, const std::filesystem::path& folder);

/// Returns a result's numbers as Outcome has them.
Figures FiguresOf(const Json& result);

/// Returns what stands for a metric in one run, with this statistic over its episodes; or NaN.
double ValueOf(const Figures& figures, const std::string& metric, const std::string& statistic);

/// Returns summary.csv: a row for each cell, finished or not.
std::string SummaryCsv(const Plan& plan, const std::vector<Outcome>& outcomes);

}  // namespace myna
