#include "core/space.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

namespace myna {

Space Space::Unbounded(int size) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return Box(std::vector(size, -kInfinity), std::vector(size, kInfinity));
}

Space Space::Box(std::vector<double> low, std::vector<double> high) {
  if (low.empty() || low.size() != high.size() ||
      !(View(low).array() <= View(high).array()).all()) {
    throw std::invalid_argument("a box needs at least one axis, and low <= high on each");
  }
  return {.low = std::move(low), .high = std::move(high)};
}

Space Space::Discrete(int choices) {
  Space space = Box({0}, {choices - 1.0});
  space.discrete = true;
  return space;
}

bool Space::bounded() const {
  return View(low).array().isFinite().any() || View(high).array().isFinite().any();
}

void Space::Clip(MatrixSpan rows) const {
  if (!bounded()) return;
  for (Eigen::Index i = 0; i < rows.rows(); ++i) {
    for (int j = 0; j < size(); ++j) rows(i, j) = std::clamp(rows(i, j), low[j], high[j]);
  }
}

}  // namespace myna
