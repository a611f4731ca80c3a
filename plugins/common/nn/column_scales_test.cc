#include "plugins/common/nn/column_scales.h"

#include "tests/support/rig.h"

namespace myna::testing {
namespace {

nn::ColumnScales Measure(const Table<>& rows, const Table<>& related) {
  const std::vector<double> origin = nn::ChooseOrigin(rows.view());
  return nn::MeasureColumns({Narrow(rows.view(), origin).view(), origin}, /*centre=*/true,
                            Table<float>(related.view()).view());
}

TEST_CASE("a faint signal far from zero keeps its spread, and noise in the last digits does not") {
  const Table<> z = RandomRows(2000, 4);
  Table<> rows(2000, 4);
  rows.span().col(0) = 5.4e6 + 0.3 * z.view().col(0).array();
  rows.span().col(1) = 5.4e6 + 0.3 * z.view().col(1).array();  // It only multiplies another.
  rows.span().col(2) = 9.81 + 1e-7 * z.view().col(2).array();
  rows.span().col(3) = 24 + 0.01 * (z.view().col(3).array() > 2.3).cast<double>();
  const nn::ColumnScales scales =
      Measure(rows, Table<>(z.view().col(0).array() * (1 + z.view().col(1).array())));
  CHECK(scales.constant == std::vector{false, false, true, true});
  CHECK(scales.scale[0] == doctest::Approx(0.3).epsilon(0.05).scale(0));
  CHECK(scales.scale[2] == doctest::Approx(9.81));
}

TEST_CASE("a wild reading is left out, but a rare flag and a deadbeat start are not") {
  Table<> rows = RandomRows(1000, 3);
  for (int row = 5; row < 1000; row += 20) rows[row][0] = -9999;
  rows.span().col(1).setZero();
  rows[7][1] = 1;
  rows.span().col(2) *= 1e-9;
  rows[0][2] = 1;
  const nn::ColumnScales scales = Measure(rows, Table<>(1000, 0));
  CHECK(scales.scale[0] == doctest::Approx(1).epsilon(0.05));
  CHECK(std::abs(scales.mean[0]) < 0.1);
  for (const int j : {1, 2})
    CHECK(scales.scale[j] == doctest::Approx(std::pow(3000, -0.25)).epsilon(0.01));
}

}  // namespace
}  // namespace myna::testing
