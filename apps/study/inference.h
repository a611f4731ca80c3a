// Statistics across a study's trials.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace myna {

/// A figure, with its 95% percentile-bootstrap interval. NaN stands for what does not exist.
struct Estimate {
  double value;
  double low;
  double high;
};

/// Takes a resample, as indices of the trials, and returns NaN if it has no value.
using Statistic = std::function<double(std::span<const int> trials)>;

/// Resamples the trials 2,000 times, from a fixed stream. One trial gives no interval, and that of
/// fewer than ten is widened to keep its coverage: in ratio, if the statistic is `positive`.
Estimate Bootstrap(int trials, const Statistic& statistic, bool positive = false);
/// The same for a statistic of one value for each trial, which it may reorder.
Estimate Bootstrap(const std::vector<double>& values, double (*statistic)(std::span<double>));

/// Each may reorder its values, of which there is at least one and none is NaN.
double MedianOf(std::span<double> values);
/// The mean of all but the lowest and highest quarters, rounded down, as in rliable.
double InterquartileMean(std::span<double> values);

/// Returns a in error ∝ budget^a, by least squares on the logarithms; NaN unless every error is
/// finite and above 0.
double FitExponent(std::span<const double> budgets, std::span<const double> errors);

/// Returns the least budget at which the error is at most `target`, for rising budgets. It
/// interpolates the logarithms between the two that bracket it; outside them, it follows the power
/// law from the nearest. Infinite if the error does not fall.
double BudgetFor(double target, std::span<const double> budgets, std::span<const double> errors);

}  // namespace myna
