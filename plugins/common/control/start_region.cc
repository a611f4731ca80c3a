#include "plugins/common/control/start_region.h"

#include <cmath>

namespace myna {

StartRegion MeasureStarts(const System& system, const Columns& field) {
  constexpr int kStarts = 256;
  const auto batch = system.Start(1);
  const auto start = [&](Random random) {
    batch->Reset(0, random);
    return field(batch->states()[0]);
  };
  const VectorView middle = start(Random::Silent());
  StartRegion region{.middle = {middle.begin(), middle.end()}, .spreads = {}};
  if (const auto* known = dynamic_cast<const KnownSpreads*>(&system);
      known != nullptr && field.first == 0) {
    region.spreads = known->start_spreads();
    return region;
  }
  Table<> starts(0, field.size);
  for (int i = 0; i < kStarts; ++i) starts.Append(start(Random(0, "sizes").For(i)));
  region.spreads = SpreadsAbout(starts.view(), View(region.middle));
  return region;
}

std::vector<double> SpreadsAbout(MatrixView rows, VectorView centre) {
  std::vector<double> spreads(rows.cols());
  if (rows.rows() == 0) return spreads;
  for (Eigen::Index j = 0; j < rows.cols(); ++j)
    spreads[j] = (rows.col(j).array() - centre[j]).matrix().norm() / std::sqrt(rows.rows());
  return spreads;
}

}  // namespace myna
