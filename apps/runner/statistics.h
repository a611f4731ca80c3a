#pragma once

#include <span>
#include <vector>

namespace myna {

/// Returns the quantile q of sorted values, interpolated linearly as NumPy does. Infinite values
/// give an infinite quantile wherever they carry weight, and never NaN.
double Quantile(std::span<const double> sorted, double q);

struct Summary {
  double median;
  double mean;
  double p20;
  double p80;
};

/// `values` is not empty, and holds no NaN.
Summary Summarize(std::vector<double> values);

}  // namespace myna
