#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/runner/statistics.h"
#include "apps/study/inference.h"
#include "apps/study/outcomes.h"

namespace myna {

/// The cells that differ only in their seeds.
struct Group {
  std::vector<int> levels;
  std::vector<int> cells{};
  int done = 0;
  int failed = 0;
};

/// A metric across the finished runs of a group.
struct Spread {
  std::map<int64_t, double> by_seed;
  Summary summary;
  Estimate iqm;
};

/// A group against the first along the dimension that is compared, on the seeds that both finished.
struct Comparison {
  int group;
  int baseline;
  int pairs = 0;
  int lower = 0;
  int higher = 0;
  Estimate difference{};  ///< Its median.
};

/// The groups that differ only in their budgets.
struct Scaling {
  std::vector<int> levels;  ///< With −1 for the budget's.
  Estimate exponent;
  Estimate needed;  ///< The budget for the target. None if the error grows with it.
};

struct MetricAnalysis {
  std::string name;
  bool higher_is_better;                       ///< Otherwise it is taken as an error or a cost.
  std::vector<std::optional<Spread>> spreads;  ///< For each group that has a value.
  std::vector<Comparison> comparisons;
  std::vector<Scaling> scalings;
  double target = 0;
};

struct Analysis {
  Plan plan;
  std::vector<Outcome> outcomes;
  std::vector<Group> groups;
  std::vector<MetricAnalysis> metrics;
  int compared = -1;  ///< The variants' dimension, or else the first that is not numbers.
  int budget = -1;

  int Count(Outcome::Status status) const;
};

Analysis Analyze(Plan plan, std::vector<Outcome> outcomes);

}  // namespace myna
