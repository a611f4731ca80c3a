#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/format.h"

namespace myna {

/// An array of a MAT-file: a variable, or a member of a structure or a cell array.
struct Variable {
  /// Such as "x", "log/x", "runs(2)/x", or "{2}/x" for the second cell of x.
  std::string name;
  std::vector<int64_t> shape;
  /// Fills in its values, first axis fastest. It is empty unless they are real numbers or flags.
  std::function<void(std::span<double>)> load;
  std::function<std::vector<std::string>()> labels;  ///< As Series has it, for 64-bit integers.
};

/// Returns them in the file's order.
/// @throws InputError if they are past the limit, and std::runtime_error if the file is damaged.
std::vector<Variable> ReadVariables(const DataSource& source);

}  // namespace myna
