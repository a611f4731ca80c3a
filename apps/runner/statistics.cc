#include "apps/runner/statistics.h"

#include <algorithm>
#include <cmath>

namespace myna {

double Quantile(std::span<const double> sorted, double q) {
  const double place = q * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  const double share = place - static_cast<double>(below);
  if (share == 0 || std::isinf(sorted[below])) return sorted[below];
  if (std::isinf(sorted[below + 1])) return sorted[below + 1];
  return std::lerp(sorted[below], sorted[below + 1], share);
}

Summary Summarize(std::vector<double> values) {
  std::ranges::sort(values);
  double sum = 0;
  for (const double value : values) sum = std::isinf(sum) ? sum : sum + value;
  return {.median = Quantile(values, 0.5),
          .mean = sum / static_cast<double>(values.size()),
          .p20 = Quantile(values, 0.2),
          .p80 = Quantile(values, 0.8)};
}

}  // namespace myna
