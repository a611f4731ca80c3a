// The text form of `myna act`: rows of numbers, with no header.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/exporter.h"
#include "core/matrix.h"

namespace myna {

/// Appends the rows in `text` to `rows`, skipping blank lines. Numbers are separated by commas or
/// spaces; or by semicolons or tabs, and then may have decimal commas. `first_line` numbers the
/// first line.
/// @throws InputError, naming the line and column, for a row of another length or a cell that is
/// not a finite number.
void ParseRows(std::string_view text, int64_t first_line, Table<>& rows);

/// Writes comma-separated rows, each number as the shortest text that gives the same float or
/// double.
std::string FormatRows(MatrixView rows, Precision precision);

}  // namespace myna
