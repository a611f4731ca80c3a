#pragma once

#include <arrow/table.h>
#include <filesystem>
#include <memory>
#include <vector>

#include "core/format.h"

namespace myna {

/// Returns the rows of some Parquet files, in order, without the columns of structures such as
/// images.
/// @throws InputError if they would unpack past the source's limit.
std::shared_ptr<arrow::Table> ReadParquet(const std::vector<std::filesystem::path>& files,
                                          const DataSource& source);

}  // namespace myna
