// Arrays of episodes by steps by columns, in any format.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"

namespace myna {

/// Describes the option `stacked` of a format.
inline constexpr const char* kStackedHelp =
    "Whether the arrays are episodes by steps. By default, their shapes decide.";

struct ShapedArray {
  std::string name;
  std::vector<int64_t> shape;
  bool real;  ///< Whether its type is floating-point.
  /// Returns it with the first `row_axes` axes as rows, and the others as columns.
  std::function<Series(size_t row_axes)> series;
};

/// Observations of three axes are episodes by steps by columns, or else a matrix for each step.
/// Returns whether the arrays beside them show the first.
/// @throws InputError, naming the option of `format`, if both fit.
bool IsStacked(const std::vector<ShapedArray>& arrays, std::string_view format,
               const DataSource& source);

/// Adds a sheet for each episode, without the padding that `episode_lengths` or a `mask` shows.
/// @throws InputError if the observations have too few axes, or a length does not fit.
void AddStackedEpisodes(const std::vector<ShapedArray>& arrays, const DataSource& source,
                        Document& document);

}  // namespace myna
