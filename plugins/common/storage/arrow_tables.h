#pragma once

#include <arrow/result.h>
#include <arrow/table.h>
#include <memory>
#include <stdexcept>
#include <string>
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

/// Returns a series for each column. Those of numbers, flags, text, times, or lists of numbers can
/// be read. Text is read as numbers with this decimal mark.
std::vector<Series> SeriesOf(const arrow::Table& table, char mark = '.');

/// Adds a table's sheet; or, if each row is a whole episode as the `imitation` library stores it, a
/// sheet for each.
void AddSheets(const arrow::Table& table, Document& document);

}  // namespace myna
