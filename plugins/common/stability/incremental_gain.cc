#include "plugins/common/stability/incremental_gain.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace myna {
namespace {

constexpr int kPairs = 128;

enum class Input : uint8_t { kNone, kImpulse, kConstant, kWhite };

double LogUniformShare(Random& random) { return std::pow(10.0, random.Uniform(-3, 0)); }

double Slope(const std::vector<double>& x, const std::vector<double>& y) {
  const auto dx = View(x).array() - View(x).mean();
  return (dx * View(y).array()).sum() / dx.square().sum();
}

// One pair's side of the inequality.
struct Sums {
  double deviations = 0;
  double start = 0;
  double inputs = 0;
};

std::vector<Sums> RunPairs(const ClosedLoop& loop, Table<> x, Input input, double exponent,
                           Random random) {
  const int horizon = loop.model().system().horizon();
  std::vector<Sums> sums(x.rows() / 2);
  // A lasting input adds up to a few typical starts at most, so that it stays where the policy is
  // used.
  const double most = input == Input::kImpulse ? 1 : std::min(1.0, 3.0 / horizon);
  Table<> pushes(0, loop.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    sums[i].start = loop.Norm(x[2 * i] - x[(2 * i) + 1]);
    pushes.Append(loop.Displacement(random, most * LogUniformShare(random)).view()[0]);
  }
  for (int t = 0; t <= horizon; ++t) {
    if (t > 0) x = loop.Next(x.view());
    for (int i = 0; i < std::ssize(sums); ++i) {
      if (t > 0 && input != Input::kNone && (input != Input::kImpulse || t == 1)) {
        if (input == Input::kWhite)
          pushes[i] = loop.Displacement(random, loop.Length(pushes[i]))[0];
        x[2 * i] += pushes[i];
        sums[i].inputs += loop.Norm(pushes[i]);
      }
      const double distance = loop.Norm(x[2 * i] - x[(2 * i) + 1]);
      sums[i].deviations += std::isfinite(distance)
                                ? std::min(distance, std::pow(distance, exponent))
                                : std::numeric_limits<double>::infinity();
    }
  }
  return sums;
}

}  // namespace

double FitExponent(const ClosedLoop& loop, Random random) {
  constexpr int kDirections = 9;
  constexpr int kScales = 16;  // Each is 1 / √2 of the one before.
  constexpr int kSteps = 400;
  constexpr double kSpent =
      1e-3;  // A deviation that has shrunk this far is nearing rounding error.

  // The last row is the equilibrium, which a policy in float does not hold exactly.
  Table<> x(loop.equilibrium().transpose().replicate((kDirections * kScales) + 1, 1));
  for (int d = 0; d < kDirections; ++d) {
    const Table<> direction = loop.Displacement(random, 1);
    for (int s = 0; s < kScales; ++s)
      x[(s * kDirections) + d] += std::pow(2.0, -s / 2.0) * direction[0];
  }
  Table<> distances(0, x.rows());
  for (int t = 0; t <= kSteps; ++t, x = loop.Next(x.view())) {
    distances.Append(Table<>(((x.view().rowwise() - x.view().row(x.rows() - 1)) *
                              loop.sizes().cwiseInverse().asDiagonal())
                                 .rowwise()
                                 .norm()
                                 .transpose())
                         .view()[0]);
  }

  std::vector<double> log_sizes;
  std::vector<double> log_rates;
  for (int s = 0; s < kScales; ++s) {
    std::vector<double> sizes;
    std::vector<double> rates;
    for (int row = s * kDirections; row < (s + 1) * kDirections; ++row) {
      const auto path = distances.view().col(row);
      int end = 1;
      while (end < kSteps && path[end] > kSpent * path[0]) ++end;
      // The second half only, once any transient growth is over.
      const double shrinkage = std::log(path[end / 2] / path[end]);
      if (!std::isfinite(shrinkage) || shrinkage < 1e-4) continue;
      sizes.push_back(std::sqrt(path[end / 2] * path[end]));
      rates.push_back(shrinkage / (end - (end / 2)));  // NOLINT(bugprone-integer-division)
    }
    if (2 * std::ssize(sizes) < kDirections) continue;
    log_sizes.push_back(std::log(Median(sizes)));
    log_rates.push_back(std::log(Median(rates)));
  }
  // The power is a limit for small δ, so only the smallest that can be measured count.
  constexpr std::ptrdiff_t kFitted = 6;
  for (auto* logs : {&log_sizes, &log_rates})
    logs->erase(logs->begin(), logs->end() - std::min(std::ssize(*logs), kFitted));
  if (log_sizes.size() < 3 || View(log_sizes).maxCoeff() - View(log_sizes).minCoeff() < 0.3)
    return 1;
  const double power = Slope(log_sizes, log_rates);
  return power < 0.05 ? 1 : 1 + power;  // A smaller power is within the fit's error.
}

Table<> NearbyStarts(const ClosedLoop& loop, const Episodes& episodes, int pairs, Random random) {
  const Table<> starts = loop.model().Starts(FirstOf(episodes, pairs));
  Table<> x(2 * pairs, loop.size());
  for (int i = 0; i < pairs; ++i) {
    const double share = LogUniformShare(random);
    x[(2 * i) + 1] = starts[i % starts.rows()];
    if (i % 2 == 1)
      x[(2 * i) + 1] = loop.equilibrium() + loop.Displacement(random, share * random.Uniform())[0];
    x[2 * i] = x[(2 * i) + 1] + loop.Displacement(random, share)[0];
  }
  return x;
}

Gains MeasureGains(const ClosedLoop& loop, const Episodes& episodes) {
  const Random random = episodes.stream.For(-1);
  Gains gains{.exponent = FitExponent(loop, random.For(0)), .zeta = 0, .gamma = 0};
  const Table<> apart = NearbyStarts(loop, episodes, kPairs, random.For(1));
  Table<> together = apart;
  for (int i = 0; i < kPairs; ++i) together[2 * i] = apart[(2 * i) + 1];

  for (const Sums& pair : RunPairs(loop, apart, Input::kNone, gains.exponent, random.For(2))) {
    gains.zeta = std::max(gains.zeta, pair.deviations / pair.start);
  }
  for (const Input input : {Input::kImpulse, Input::kConstant, Input::kWhite}) {
    for (const Sums& pair : RunPairs(loop, together, input, gains.exponent, random.For(3))) {
      gains.gamma = std::max(gains.gamma, pair.deviations / pair.inputs);
    }
  }
  // On a nonlinear loop, the two causes together may do more than their sum.
  double excess = 1;
  for (const Sums& pair : RunPairs(loop, apart, Input::kConstant, gains.exponent, random.For(4))) {
    const double bound = (gains.zeta * pair.start) + (gains.gamma * pair.inputs);
    if (pair.deviations > excess * bound) excess = pair.deviations / bound;
  }
  gains.zeta *= excess;
  gains.gamma *= excess;
  return gains;
}

void ExpertGainOptions::Declare(Schema& schema) {
  schema.Add("exponent", exponent, "The expert's a1, if you know it. By default it is measured.")
      .AtLeast(1);
  schema.Add("gamma", gamma, "Its gain from an input added to the state, likewise.")
      .AtLeast(0)
      .AllowInfinite();
}

Gains ExpertGainOptions::Resolve(const ClosedLoop& expert, const Episodes& episodes) const {
  const Gains measured = exponent && gamma ? Gains{} : MeasureGains(expert, episodes);
  return {.exponent = exponent.value_or(measured.exponent),
          .zeta = std::nan(""),
          .gamma = gamma.value_or(measured.gamma)};
}

}  // namespace myna
