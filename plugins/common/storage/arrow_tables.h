#pragma once

#include <arrow/result.h>
#include <arrow/table.h>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"

namespace myna {

/// Turn Arrow's failures into exceptions.
inline void Check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}
template <class T>
T Checked(arrow::Result<T> result) {
  Check(result.status());
  return std::move(result).ValueUnsafe();
}

/// Holds Arrow to Myna's threads.
void LimitArrowThreads();

/// Reads a cell of text as a number.
using NumberParser = std::function<std::optional<double>(std::string_view cell)>;

/// Returns a series for each column, and for each member of a structure, as COLUMN/MEMBER. Those of
/// numbers, flags, text, times, or lists of numbers can be read.
std::vector<Series> SeriesOf(const arrow::Table& table, const NumberParser& parse = {});

/// Adds a table's sheet; or, if each row is a whole episode as the `imitation` library stores it, a
/// sheet for each.
void AddSheets(const arrow::Table& table, Document& document);

/// Returns a pool that holds no more than the source's limit. It is never destroyed, since Arrow's
/// threads may still free buffers after a table is read.
arrow::MemoryPool& NewPool(const DataSource& source);

/// Returns the table in an Arrow file or stream.
/// @throws InputError if it outgrows the pool, which stands for the source's limit.
std::shared_ptr<arrow::Table> ReadArrow(const DataSource& source, arrow::MemoryPool& pool);

}  // namespace myna
