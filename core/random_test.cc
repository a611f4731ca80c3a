#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/random.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("normal draws have the moments of a standard normal") {
  constexpr int kDraws = 200000;
  Random random(0, "moments");
  std::array<double, 4> sums{};
  for (int i = 0; i < kDraws; ++i) {
    const double z = random.Normal();
    for (int k = 0; k < 4; ++k) sums[k] += std::pow(z, k + 1) / kDraws;
  }
  // Four standard errors each.
  CHECK(std::abs(sums[0]) < 4 * std::sqrt(1.0 / kDraws));
  CHECK(std::abs(sums[1] - 1) < 4 * std::sqrt(2.0 / kDraws));
  CHECK(std::abs(sums[2]) < 4 * std::sqrt(15.0 / kDraws));
  CHECK(std::abs(sums[3] - 3) < 4 * std::sqrt(96.0 / kDraws));
}

TEST_CASE("the first draws of neighbouring streams are jointly uniform") {
  constexpr int kPairs = 49000;
  std::array<int, 49> counts{};
  const Random stream(0, "pairs");
  for (int i = 0; i < kPairs; ++i)
    ++counts.at((7 * stream.For(i).Below(7)) + stream.For(i + 1).Below(7));
  double chi_square = 0;
  for (const int count : counts) chi_square += std::pow(count - 1000.0, 2) / 1000;
  CHECK(chi_square < 95);  // Exceeded less than once in 1,000 tries.
}

TEST_CASE("every part of a key gives another stream, and draws do not disturb substreams") {
  std::set<uint64_t> firsts;
  for (int seed = 0; seed < 10; ++seed) {
    for (const char* purpose : {"train", "test", "tset"}) {
      for (int n = 0; n < 100; ++n)
        firsts.insert(Random(seed, purpose).For(n / 10).For(n % 10).Bits());
    }
  }
  CHECK(firsts.size() == 3000);
  Random used(0, "train");
  used.Bits();
  CHECK(used.For(3).Bits() == Random(0, "train").For(3).Bits());
}

}  // namespace
}  // namespace myna::testing
