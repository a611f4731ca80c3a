#include "apps/data/spread.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"

namespace myna {

Table<> SampleRows(const Dataset& data, Table<> Trajectory::* part, int most) {
  const int stride = static_cast<int>(data.steps() / most) + 1;
  Random random(0, "sample");  // Even strides could keep step with the episodes.
  Table<> sample(0, (data.episodes[0].*part).columns());
  int t = 0;
  for (const Trajectory& episode : data.episodes) {
    for (; t < episode.steps(); t += 1 + random.Below((2 * stride) - 1))
      sample.Append((episode.*part)[t]);
    t -= episode.steps();
  }
  return sample;
}

Spread SpreadOf(Eigen::ArrayXd values, double share) {
  const auto quantile = [&](double below) {
    const auto place =
        values.begin() + static_cast<Eigen::Index>(below * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), place, values.end());
    return *place;
  };
  const double median = quantile(0.5);
  values = (values - median).abs();
  return {.median = median, .reach = quantile(share)};
}

std::vector<Spread> SpreadsOf(const Dataset& data, Table<> Trajectory::* part) {
  const Table<> sample = SampleRows(data, part, kSpreadRows);
  std::vector<Spread> spreads(sample.columns());
  for (Eigen::Index j = 0; j < sample.columns(); ++j) spreads[j] = SpreadOf(sample.view().col(j));
  return spreads;
}

}  // namespace myna
