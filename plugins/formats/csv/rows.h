// The rows of data in a text table, which may be compressed.
#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/table.h>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plugins/formats/csv/layout.h"

namespace myna {

using TextFile = std::shared_ptr<arrow::io::RandomAccessFile>;

/// The lines of nothing but empty cells, by the row of data that follows each.
using EmptyRows = std::map<int64_t, int64_t>;

/// Returns the source's text, which is unpacked if its first bytes are gzip's, zstd's or bzip2's.
/// @throws InputError if that is past its limit.
TextFile OpenText(const DataSource& source);

/// Returns a column of doubles for each that is numeric throughout, and otherwise of text. Notes
/// name the lines that start with # and look like rows.
/// @throws InputError for a row of another length.
std::shared_ptr<arrow::Table> ReadRows(const TextFile& file, const DataSource& source,
                                       const Layout& layout, std::vector<std::string>& notes,
                                       EmptyRows& empty);

/// Says on which line a row is.
std::string PlaceOf(const TextFile& file, const Layout& layout, int64_t row);

/// Whether the text stops, with no line end, in a number that has fewer digits than all above it.
bool EndsInsideNumber(const TextFile& file, const Layout& layout);

}  // namespace myna
