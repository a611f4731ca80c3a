#pragma once

#include <arrow/table.h>
#include <memory>
#include <string>
#include <vector>

#include "core/format.h"

namespace myna {

/// Returns the table in a Parquet file, and adds the size that it unpacks to to `bytes`.
/// Structures' members of bytes or text, which hold images, are not read, and their names go to
/// `left_out`.
/// @throws InputError if it is damaged, or `bytes` would pass the source's limit.
std::shared_ptr<arrow::Table> ReadParquet(const DataSource& source, double& bytes,
                                          std::vector<std::string>& left_out);

}  // namespace myna
