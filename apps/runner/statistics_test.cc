#include <limits>

#include "apps/runner/statistics.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("a summary matches NumPy's") {
  // numpy.percentile([9, 1, 4, 16, 2, 30], [20, 50, 80]) is [2, 6.5, 16].
  const Summary summary = Summarize({9, 1, 4, 16, 2, 30});
  CHECK(summary.p20 == doctest::Approx(2));
  CHECK(summary.median == 6.5);
  CHECK(summary.p80 == doctest::Approx(16));
  CHECK(summary.mean == doctest::Approx(62.0 / 6));
  CHECK(Summarize({1, 2, 4}).p80 == doctest::Approx(3.2));
}

TEST_CASE("an infinite value counts where it carries weight, and never gives NaN") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Summary some = Summarize({1, 2, kInfinity});
  CHECK(some.median == 2);
  CHECK(some.p80 == kInfinity);
  CHECK(some.mean == kInfinity);
  CHECK(Summarize({kInfinity, kInfinity}).median == kInfinity);
  CHECK(Summarize({-kInfinity, 1}).median == -kInfinity);
}

}  // namespace
}  // namespace myna::testing
