#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"
#include "plugins/formats/csv/notation.h"

namespace myna {

/// How a table was saved, as its first lines show.
struct Layout {
  char separator = ',';
  Notation notation;
  bool hash_ids = false;   ///< Whether the first column marks episodes, whose ids may start with #.
  bool quoted = false;     ///< Whether any cell is in quotes.
  size_t data_offset = 0;  ///< Of the first line of data.
  int64_t data_line = 1;   ///< Its number.
  bool named = false;      ///< If there is no header, the columns are called by their positions.
  bool trailing = false;   ///< Whether a separator ends each line, and the last column is none.
  std::vector<std::string> names;
  std::vector<std::string> units;  ///< As a row under the header gives them, if there is one.
  std::vector<bool> numeric;       ///< Whether each column has only numbers in these lines.
  std::vector<std::string> notes;
};

/// `head` is whole lines from the start of the source. `mark` is the decimal one, if it is given.
/// @throws InputError if they hold no row of numbers.
Layout FindLayout(std::string_view head, std::optional<char> mark, const DataSource& source);

/// Removes the first line from `text`, and returns it without its end.
std::string_view TakeLine(std::string_view& text);
/// Returns a line's cells. A run of spaces is one separator.
std::vector<std::string> Split(std::string_view line, char separator);
/// Whether a line has no cell that holds anything.
bool IsEmpty(std::string_view line, char separator);
/// With `hash_ids`, a row of numbers whose first cell is such as #2 is no comment.
bool IsComment(std::string_view line, char separator, bool hash_ids);

}  // namespace myna
