#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "plugins/common/storage/numpy_arrays.h"

namespace myna {

using NamedArrays = std::vector<std::pair<std::string, NumpyArray>>;

/// Returns an archive's arrays as the imitation library's, as episodes by steps, or as a row a
/// step.
/// @throws InputError if their shapes fit both of the last two, and `stacked` does not choose.
Document DocumentOf(NamedArrays arrays, std::optional<bool> stacked, const DataSource& source);

}  // namespace myna
