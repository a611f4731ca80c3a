#include "apps/data/resolution.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace myna {
namespace {

constexpr Eigen::Index kFewValues = 5;

Eigen::ArrayXd Distinct(Eigen::ArrayXd values) {
  std::sort(values.begin(), values.end());
  return values.head(std::unique(values.begin(), values.end()) - values.begin());
}

// Whether numbers are whole, but for a relative error.
bool AreWhole(const Eigen::ArrayXd& x, double precision) {
  return (x.abs() < 1e12).all() && ((x - x.round()).abs() <= (precision * x.abs()).min(0.01)).all();
}

}  // namespace

Eigen::ArrayXd UsualChanges(const Dataset& data) {
  constexpr double kWild = 30;
  Eigen::ArrayXd mean = Eigen::ArrayXd::Constant(std::ssize(data.observation_names), INFINITY);
  for (int pass = 0; pass < 2; ++pass) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(mean.size());
    double count = 0;
    for (const Trajectory& episode : data.episodes) {
      const Table<>& x = episode.observations;
      for (int t = 1; t < x.rows(); ++t, ++count) {
        const auto change = (x[t] - x[t - 1]).array().abs();
        sum += (change <= kWild * mean).select(change, 0);
      }
    }
    // A column that changes only now and then, as a setpoint does, keeps its plain mean.
    mean = (sum > 0 || mean.isInf()).select(sum / std::max(count, 1.0), mean);
  }
  return mean;
}

double RoundingOf(Eigen::ArrayXd values) {
  values = Distinct(std::move(values));
  if (values.size() == 0) return 0;
  const double largest = values.abs().maxCoeff();
  const Eigen::ArrayXd off_float = (values - values.cast<float>().cast<double>()).abs();
  const double precision = (off_float == 0).all() ? 2e-7 : 1e-15;
  if (AreWhole(values, 0) && largest < 0x1p23) return 0;
  double step = 0;
  for (int places = 1; places <= 12 && step == 0 && values.size() >= kFewValues; ++places) {
    if (AreWhole(values * std::pow(10.0, places), precision)) step = std::pow(10.0, -places);
  }
  const Eigen::ArrayXd decades =
      (values != 0).select(Eigen::pow(10.0, values.abs().log10().floor()), 1);
  Eigen::ArrayXd steps = Eigen::ArrayXd::Constant(values.size(), step);
  for (int digits = 2; digits <= 12 && values.size() >= kFewValues; ++digits) {
    if (!AreWhole(values / decades * std::pow(10.0, digits - 1), precision)) continue;
    steps = steps.max((values != 0).select(decades, 0) * std::pow(10.0, 1 - digits));
    break;
  }
  // Text may hold just enough digits of a float32.
  const bool floats = (off_float <= 0.501 * steps).all();
  return std::max(steps.maxCoeff(), floats ? std::numeric_limits<float>::epsilon() * largest : 0);
}

double GridOf(Eigen::ArrayXd values) {
  constexpr double kNear = 20;  // In steps. Over longer gaps the step's own error adds up.
  values = Distinct(std::move(values));
  if (values.size() < 2 * kFewValues) return 0;
  const Eigen::ArrayXd gaps = values.tail(values.size() - 1) - values.head(values.size() - 1);
  const Eigen::ArrayXd counts = gaps / gaps.minCoeff();
  const bool even = (counts < kNear).count() >= 2 * kFewValues - 1 &&
                    (counts >= kNear || (counts - counts.round()).abs() < 0.05).all();
  return even ? gaps.minCoeff() : 0;
}

}  // namespace myna
