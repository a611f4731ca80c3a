#include <cmath>

#include "apps/study/inference.h"
#include "apps/study/table_text.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("a power law gives back its exponent, and the budget for any target") {
  const std::vector<double> budgets{10, 40, 160};
  const std::vector<double> errors{2, 1, 0.5};
  CHECK(FitExponent(budgets, errors) == doctest::Approx(-0.5));
  for (const double target : {4.0, 1.0, 0.7, 0.1})
    CHECK(BudgetFor(target, budgets, errors) == doctest::Approx(40 / (target * target)));
  CHECK(std::isinf(BudgetFor(0.1, budgets, std::vector<double>{1, 1, 2})));
  CHECK(BudgetFor(1, budgets, std::vector<double>{INFINITY, 0.5, 0.2}) == 40);
}

TEST_CASE("an interval covers the truth about 95 times in 100, however few the trials") {
  for (const int trials : {2, 3, 5, 9, 30}) {
    CAPTURE(trials);
    int covered = 0;
    for (int seed = 0; seed < 200; ++seed) {
      const Table<> sample = RandomRows(trials, 1, seed);
      const Estimate estimate =
          Bootstrap({sample.values().begin(), sample.values().end()}, InterquartileMean);
      covered += estimate.low < 0 && 0 < estimate.high ? 1 : 0;
    }
    CHECK(covered >= 180);
    CHECK(covered < 200);
  }
}

TEST_CASE("an estimate from few trials is never at the end of its interval") {
  const Estimate estimate = Bootstrap({1, 1, 4}, MedianOf);
  CHECK(estimate.value == 1);
  CHECK(estimate.low == doctest::Approx(2.5 - (1.5 * 4.303 / 1.96 * std::sqrt(1.5))).epsilon(1e-3));
}

TEST_CASE("a diverged run moves the figures that it should, and makes none NaN") {
  std::vector<double> values{1, INFINITY, 2, 3};
  CHECK(MedianOf(values) == 2.5);
  const Estimate estimate = Bootstrap(values, InterquartileMean);
  CHECK(estimate.value == 2.5);
  CHECK(std::isinf(estimate.high));
}

TEST_CASE("text stays text in CSV and LaTeX") {
  CHECK(ToCsv({{"=1+1", "-2.5", " @a", "x,\"y\""}}) == "'=1+1,-2.5,' @a,\"x,\"\"y\"\"\"\n");
  CHECK(ToLatex({{"\\input{a_b}", "5%"}}).find("\\textbackslash{}input\\{a\\_b\\} & 5\\% \\\\") !=
        std::string::npos);
}

}  // namespace
}  // namespace myna::testing
