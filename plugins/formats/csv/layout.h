#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"

namespace myna {

/// How a table was saved, as its first lines show.
struct Layout {
  char separator = ',';
  char mark = '.';         ///< The decimal one.
  bool quoted = false;     ///< Whether any cell is in quotes.
  size_t data_offset = 0;  ///< Of the first line of data.
  int64_t data_line = 1;   ///< Its number.
  bool named = false;      ///< If there is no header, the columns are called by their positions.
  bool trailing = false;   ///< Whether a separator ends each line, and the last column is none.
  std::vector<std::string> names;
  std::vector<bool> numeric;  ///< Whether each column has only numbers in these lines.
  std::vector<std::string> notes;
};

/// `head` is whole lines from the start of the source.
/// @throws InputError if they hold no row of numbers.
Layout FindLayout(std::string_view head, const DataSource& source);

/// Removes the first line from `text`, and returns it without its end.
std::string_view TakeLine(std::string_view& text);
/// Whether a line has no cell that holds anything, or is a comment.
bool IsBlank(std::string_view line, char separator);

}  // namespace myna
