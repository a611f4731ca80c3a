// Checks for options that are matrices or vectors, with the shorthands that users expect. `key`
// names the option in each InputError.
#pragma once

#include <string_view>
#include <vector>

#include "core/matrix.h"

namespace myna {

/// Returns `size` numbers, from as many in one row or column, or from one that stands for all.
std::vector<double> VectorOption(const Table<>& given, int size, std::string_view key);

/// Returns a symmetric matrix, from one, from its diagonal, or from a multiple of the identity. It
/// must be positive definite if `definite`, and otherwise semidefinite.
Table<> WeightOption(const Table<>& given, int size, bool definite, std::string_view key);

/// `why` says where the expected shape comes from.
void RequireShape(const Table<>& given, int rows, int columns, std::string_view key,
                  std::string_view why);

/// Returns a 1 by 1 matrix, for a default.
Table<> Scalar(double value);

}  // namespace myna
