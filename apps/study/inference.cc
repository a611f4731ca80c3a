#include "apps/study/inference.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "apps/runner/statistics.h"
#include "core/random.h"

namespace myna {
namespace {

constexpr double kNone = NAN;

// Resamples of a few trials vary less than fresh trials would. This is the ratio of Student's
// interval to the one that they give.
double Stretch(int trials) {
  constexpr double kNormalQuantile = 1.96;
  if (trials >= 10) return 1;
  return quantile(boost::math::students_t(trials - 1), 0.975) / kNormalQuantile *
         std::sqrt(trials / (trials - 1.0));
}

}  // namespace

Estimate Bootstrap(int trials, const Statistic& statistic, bool positive) {
  constexpr int kResamples = 2000;
  std::vector<int> drawn(trials);
  std::iota(drawn.begin(), drawn.end(), 0);
  Estimate estimate{.value = trials > 0 ? statistic(drawn) : kNone, .low = kNone, .high = kNone};
  if (trials < 2 || std::isnan(estimate.value)) return estimate;
  Random random(0, "bootstrap");
  std::vector<double> values(kResamples);
  for (double& value : values) {
    for (int& trial : drawn) trial = random.Below(trials);
    value = statistic(drawn);
  }
  // A resample that has no value could have had any, and widens the interval on both sides.
  const auto bound = [&](double unknown, double q) {
    std::vector<double> filled = values;
    std::ranges::replace_if(filled, [](double value) { return std::isnan(value); }, unknown);
    std::ranges::sort(filled);
    return Quantile(filled, q);
  };
  estimate.low = bound(-INFINITY, 0.025);
  estimate.high = bound(INFINITY, 0.975);
  if (!std::isfinite(estimate.high - estimate.low)) return estimate;
  // Both ends move, since one of them is often the estimate itself.
  const double more = (Stretch(trials) - 1) / 2;
  if (positive) {
    const double ratio = std::pow(estimate.high / estimate.low, more);
    estimate.low /= ratio;
    estimate.high *= ratio;
  } else {
    const double margin = more * (estimate.high - estimate.low);
    estimate.low -= margin;
    estimate.high += margin;
  }
  return estimate;
}

Estimate Bootstrap(const std::vector<double>& values, double (*statistic)(std::span<double>)) {
  std::vector<double> sample(values.size());
  return Bootstrap(static_cast<int>(values.size()), [&](std::span<const int> trials) {
    std::ranges::transform(trials, sample.begin(), [&](int trial) { return values[trial]; });
    return statistic(sample);
  });
}

double MedianOf(std::span<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1
             ? *middle
             : Quantile(std::array{*std::max_element(values.begin(), middle), *middle}, 0.5);
}

double InterquartileMean(std::span<double> values) {
  const std::ptrdiff_t cut = std::ssize(values) / 4;
  std::ranges::nth_element(values, values.begin() + cut);
  std::nth_element(values.begin() + cut, values.end() - cut, values.end());
  return std::accumulate(values.begin() + cut, values.end() - cut, 0.0) /
         static_cast<double>(std::ssize(values) - (2 * cut));
}

double FitExponent(std::span<const double> budgets, std::span<const double> errors) {
  const Eigen::ArrayXd x = View(budgets).array().log();
  const Eigen::ArrayXd y = View(errors).array().log();
  return y.allFinite() ? ((x - x.mean()) * y).sum() / (x - x.mean()).square().sum() : kNone;
}

double BudgetFor(double target, std::span<const double> budgets, std::span<const double> errors) {
  const size_t first =
      std::ranges::find_if(errors, [&](double error) { return error <= target; }) - errors.begin();
  const bool bracketed = first > 0 && first < errors.size();
  const size_t nearest = std::min(first, errors.size() - 1);
  const double exponent =
      bracketed ? FitExponent(budgets.subspan(first - 1, 2), errors.subspan(first - 1, 2))
                : FitExponent(budgets, errors);
  if (exponent < 0) return budgets[nearest] * std::pow(target / errors[nearest], 1 / exponent);
  return first < errors.size() ? budgets[first] : INFINITY;
}

}  // namespace myna
