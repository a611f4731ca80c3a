#pragma once

#include <vector>

#include "core/matrix.h"

namespace myna {

/// The values that an observation or action can take: a box of real vectors, or a finite set. A
/// member of a finite set is stored as one number, its index.
struct Space {
  std::vector<double> low;  ///< A bound may be infinite.
  std::vector<double> high;
  bool discrete = false;

  static Space Unbounded(int size);
  static Space Box(std::vector<double> low, std::vector<double> high);
  static Space Discrete(int choices);

  int size() const { return static_cast<int>(low.size()); }
  /// The numbers that a policy gives for it: a logit for each choice, or a mean for each axis.
  int outputs() const { return discrete ? static_cast<int>(high[0]) + 1 : size(); }
  /// Whether any bound is finite.
  bool bounded() const;
  /// Moves each row to the nearest point within the bounds. NaN stays NaN.
  void Clip(MatrixSpan rows) const;
};

struct Spaces {
  Space observation;
  Space action;
};

}  // namespace myna
