#include "apps/data/repeats.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>

#include "apps/data/spread.h"

namespace myna {
namespace {

constexpr std::array kParts{&Trajectory::observations, &Trajectory::actions};

bool Before(const Trajectory& a, const Trajectory& b) {
  for (int t = 0; t < std::min(a.steps(), b.steps()); ++t) {
    for (const auto part : kParts) {
      const VectorView x = (a.*part)[t];
      const VectorView y = (b.*part)[t];
      const auto [i, j] = std::mismatch(x.begin(), x.end(), y.begin());
      if (i != x.end()) return *i < *j;
    }
  }
  return a.steps() < b.steps();
}

bool Alike(const Trajectory& a, const Trajectory& b,
           const std::array<std::vector<Spread>, 2>& spreads) {
  constexpr int kLeastShared = 10;
  const int shared = std::min(a.steps(), b.steps());
  if (a.steps() != b.steps() && shared < kLeastShared) return false;
  // Among many short episodes, some are close by chance.
  const double tolerance = shared < kLeastShared ? 1e-6 : 1e-3;
  for (int t = 0; t < shared; ++t) {
    for (size_t p = 0; p < kParts.size(); ++p) {
      for (size_t j = 0; j < spreads[p].size(); ++j) {
        if (std::abs((a.*kParts[p])[t][j] - (b.*kParts[p])[t][j]) > tolerance * spreads[p][j].reach)
          return false;
      }
    }
  }
  return true;
}

}  // namespace

std::vector<int> Originals(const Dataset& data) {
  // Sorting puts copies side by side, or nearly so if they were rounded.
  constexpr size_t kReach = 8;
  const std::vector<Trajectory>& all = data.episodes;
  const std::array spreads{SpreadsOf(data, kParts[0]), SpreadsOf(data, kParts[1])};
  std::vector<int> originals(all.size());
  std::iota(originals.begin(), originals.end(), 0);
  std::vector<int> order = originals;
  std::ranges::stable_sort(order, [&](int a, int b) { return Before(all[a], all[b]); });
  const auto root = [&](int e) {
    while (originals[e] != e) e = originals[e] = originals[originals[e]];
    return e;
  };
  for (size_t k = 1; k < order.size(); ++k) {
    for (size_t back = 1; back <= std::min(k, kReach); ++back) {
      const int a = root(order[k]);
      const int b = root(order[k - back]);
      if (a != b && Alike(all[order[k]], all[order[k - back]], spreads))
        originals[std::max(a, b)] = std::min(a, b);
    }
  }
  for (int e = 0; e < std::ssize(all); ++e) originals[e] = root(e);
  return originals;
}

}  // namespace myna
