#pragma once

#include <span>
#include <vector>

#include "core/policy.h"
#include "core/trajectory.h"

namespace myna::nn {

/// Returns a value to measure each column from: its median if that is so far from zero that float32
/// would blur the column, and otherwise zero.
std::vector<double> ChooseOrigin(MatrixView rows);
/// The same for the observations and the actions of some episodes.
Origin ChooseOrigin(std::span<const Trajectory> episodes, const Spaces& spaces);

/// Float32 rows, and what they are measured from. An empty origin is zero.
struct Measured {
  Rows<const float> rows;
  std::span<const double> origin{};
};

struct ColumnScales {
  std::vector<float> mean;
  std::vector<float> scale;
  std::vector<bool> constant;
};

/// Returns each column's mean, if `centre`, and its spread about that. The spread is (E x⁴ / 3)^¼,
/// which for normal data is the deviation. A regulator's states crowd near the goal, so their
/// deviation is tiny, and dividing by it would push the start of every episode into saturation.
///
/// Readings that lie ten times as far out as all the rest are left out, if they are at most three,
/// or one value in at most a tenth of the rows. A column is constant if it varies only by noise in
/// its last digits; its scale is then its own size, so that the noise stays negligible. Such noise
/// is told from a faint signal by being white, and unrelated to the other columns and to those of
/// `related`, which are more columns of the same rows.
ColumnScales MeasureColumns(const Measured& data, bool centre = true,
                            Rows<const float> related = {nullptr, 0, 0});

}  // namespace myna::nn
