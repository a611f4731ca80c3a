#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "apps/report/chart.h"

namespace myna {

/// The logs of some runs that differ only in their seeds.
class Logs {
 public:
  /// A folder with no log is passed over, as is a line that is cut off.
  Logs(const std::vector<std::filesystem::path>& folders, const std::string& statistic);

  /// Returns the metrics that were evaluated along the way, and then the learner's first figure.
  /// The learner's keys start with "training ", which Curve needs only where a metric has the same
  /// name.
  const std::vector<std::string>& usual_keys() const { return usual_keys_; }
  /// Returns the median against the round, in a band of the 20th and 80th percentiles if there are
  /// several runs. It has at most 300 points, and none if no log has the key.
  Line Curve(const std::string& key, std::string name) const;

 private:
  std::vector<std::string> usual_keys_;
  std::map<std::string, std::map<int64_t, std::vector<double>>> values_;  // By key and round.
};

}  // namespace myna
