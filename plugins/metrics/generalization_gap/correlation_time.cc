#include "plugins/metrics/generalization_gap/correlation_time.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace myna {

double CorrelationTime(std::span<const Trajectory> episodes) {
  Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(episodes.front().observations.columns());
  double count = 0;
  int longest = 0;
  for (const Trajectory& episode : episodes) {
    mean += episode.observations.view().topRows(episode.steps()).colwise().sum();
    count += episode.steps();
    longest = std::max(longest, episode.steps());
  }
  mean /= count;
  const auto covariances = [&](int lag) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(mean.size());
    for (const Trajectory& episode : episodes) {
      const Table<>& x = episode.observations;
      for (int t = lag; t < episode.steps(); ++t)
        sum += (x[t] - mean.transpose()).array() * (x[t - lag] - mean.transpose()).array();
    }
    return sum;
  };

  // A constant observation varies only by the rounding of its mean.
  const Eigen::ArrayXd threshold =
      (covariances(0) / std::numbers::e) + (1e-20 * count * mean.transpose().array().square());
  int last = 0;
  // An oscillation's correlation returns after it first falls, so every lag is tried.
  for (int lag = 1; lag < longest; lag += 1 + (lag / 20)) {
    if ((covariances(lag).abs() > threshold).any()) last = lag;
  }
  return last == 0 ? 0 : last + 0.5 + (last / 40.0);
}

}  // namespace myna
