#include "plugins/formats/csv/layout.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <map>
#include <regex>

#include "core/formatted.h"
#include "core/number_text.h"

namespace myna {
namespace {

struct Line {
  std::string_view text;
  size_t offset;
  int64_t number;
};

bool IsNumber(std::string_view cell) { return ParseNumber(cell) || ParseNumber(cell, ','); }

// What spreadsheets and R write for a missing value.
bool IsMissing(const std::string& cell) {
  static const std::regex kMissing(
      R"(n/?a|null|none|#(n/a|div/0!|value!|ref!|num!|name\?|null!|#+))", std::regex::icase);
  return cell.size() < 20 && std::regex_match(cell, kMissing);
}

bool IsUnit(const std::string& cell) {
  static const std::regex kUnit(
      R"(|-|%|\[.*\]|\(.*\)|.*[/^].*|[mk]?[smgNVAW]|cm|sec|rad|deg|N.?m|J|Hz|rpm|k?Pa)");
  return cell.size() < 20 && std::regex_match(cell, kUnit);
}

bool IsComment(std::string_view line, char separator) {
  const size_t end = line.find(separator);
  return line.starts_with('#') &&
         (end == std::string_view::npos || !IsMissing(std::string(line.substr(0, end))));
}

struct Row {
  Row(Line line, std::vector<std::string> split, bool comment)
      : line(line), cells(std::move(split)), comment(comment) {
    numbers = comment ? 0 : std::ranges::count_if(cells, IsNumber);
    filled = std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
  }

  Line line;
  std::vector<std::string> cells;
  bool comment;
  size_t numbers;
  size_t filled;
};

std::vector<Line> FirstLines(std::string_view head) {
  constexpr size_t kMost = 300;
  std::string_view rest = head.substr(head.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  std::vector<Line> lines;
  for (int64_t number = 1; !rest.empty() && lines.size() < kMost; ++number) {
    const size_t offset = head.size() - rest.size();
    if (const std::string_view text = TakeLine(rest); !Trim(text).empty())
      lines.push_back({.text = text, .offset = offset, .number = number});
  }
  return lines;
}

// A run of spaces is one separator.
std::vector<std::string> Split(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  char before = separator;
  for (const char c : separator == ' ' ? Trim(line) : line) {
    if (c == '"') {
      if (!quoted && before == '"') cells.back() += c;
      quoted = !quoted;
    } else if (c != separator || quoted) {
      cells.back() += c;
    } else if (c != ' ' || before != ' ') {
      cells.emplace_back();
    }
    before = c;
  }
  for (std::string& cell : cells) cell = std::string(Trim(cell));
  return cells;
}

// The first that parts most of the later lines into cells with a number among them. A comma comes
// after those that files with decimal commas use.
char SeparatorOf(const std::vector<Line>& lines) {
  const auto later = std::span(lines).subspan(lines.size() / 2);
  // One name over numbers with at most one comma is one column.
  const auto one_number = [](const Line& line) {
    return ParseNumber(Trim(line.text), ',').has_value();
  };
  if (lines.size() > 1 && lines[0].text.find_first_of(", ") == std::string_view::npos &&
      !one_number(lines[0]) && std::ranges::all_of(later, one_number))
    return ';';
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    size_t parted = 0;
    size_t others = 0;
    for (const Line& line : later) {
      if (IsBlank(line.text, separator)) continue;
      const std::vector<std::string> cells = Split(line.text, separator);
      ++(cells.size() > 1 && std::ranges::any_of(cells, IsNumber) ? parted : others);
    }
    if (parted > 0 && parted >= others) return separator;
  }
  return ',';
}

// Returns a row of the commonest shape among those with numbers.
const Row* Usual(const std::vector<Row>& rows) {
  std::map<std::pair<size_t, size_t>, int> counts;
  const Row* usual = nullptr;
  int most = 0;
  for (const Row& row : rows) {
    if (row.numbers == 0) continue;
    const int count = ++counts[{row.cells.size(), row.numbers}];
    if (count > most || (count == most && row.numbers > usual->numbers)) usual = &row;
    most = std::max(most, count);
  }
  return usual;
}

// A damaged row just above the first sound one is data too, so that its fault is reported. A header
// may have a few numbers for names, and a title a year.
size_t FirstData(const std::vector<Row>& rows, const Row& usual) {
  size_t first = std::ranges::find_if(rows,
                                      [&](const Row& row) {
                                        return row.numbers >= usual.numbers &&
                                               row.cells.size() == usual.cells.size();
                                      }) -
                 rows.begin();
  const auto damaged = [&](size_t i) {
    const Row& row = rows[i];
    const bool shaped = !row.comment && row.cells.size() == usual.cells.size();
    const bool under_header =
        i > 0 && rows[i - 1].numbers == 0 && rows[i - 1].filled >= usual.filled;
    return (shaped &&
            (std::ranges::any_of(row.cells, IsMissing) || (row.numbers > 0 && under_header))) ||
           (row.numbers > 0 && (2 * row.numbers > row.filled ||
                                (2 * row.numbers == row.filled && row.filled == usual.filled)));
  };
  while (first > 0 &&
         (damaged(first - 1) || (first > 1 && rows[first - 1].comment && damaged(first - 2))))
    --first;
  return first;
}

const Row* HeaderAbove(const std::vector<Row>& rows, size_t first, const Row& usual,
                       std::vector<std::string>& notes) {
  const auto full = [&](const Row& row) {
    return row.filled + 1 >= usual.filled &&
           (row.filled > usual.filled / 2 || row.cells[0].empty()) &&
           row.cells.size() <= usual.cells.size() + 1;
  };
  const auto telling = [](const Row& row) {
    return boost::icontains(row.line.text, "obs") || boost::icontains(row.line.text, "action");
  };
  size_t above = first;
  while (above > 0 && rows[above - 1].comment && !full(rows[above - 1])) --above;
  if (above == 0) return nullptr;
  const Row& nearest = rows[above - 1];
  if (above > 1 && rows[above - 2].filled >= usual.filled && full(rows[above - 2]) &&
      rows[above - 2].numbers == 0 && std::ranges::all_of(nearest.cells, IsUnit)) {
    notes.push_back(Formatted("Line {} was taken as the header, and line {} as its units.",
                              rows[above - 2].line.number, nearest.line.number));
    return &rows[above - 2];
  }
  return full(nearest) || (telling(nearest) && nearest.filled > 1) ? &nearest : nullptr;
}

// Whether the first row is the 0, 1, 2, ... that pandas writes over unnamed columns, after any
// index.
bool CountsColumns(const std::vector<Row>& rows, size_t first) {
  const std::vector<std::string>& cells = rows[first].cells;
  const size_t index = cells[0].empty() ? 1 : 0;
  for (size_t j = index; j < cells.size(); ++j) {
    if (cells[j] != std::to_string(j - index)) return false;
  }
  return first + 1 < rows.size() &&
         (index > 0 || cells.size() > 2 ||
          (cells.size() > 1 && rows[first + 1].line.text.find('.') != std::string_view::npos));
}

void FindTypes(std::span<const Row> data, Layout& layout) {
  int commas = 0;
  for (const Row& row : data) {
    for (const std::string& cell : row.cells)
      commas += (ParseNumber(cell, ',') ? 1 : 0) - (ParseNumber(cell) ? 1 : 0);
  }
  layout.mark = commas > 0 ? ',' : '.';
  layout.numeric.assign(layout.names.size(), true);
  for (const Row& row : data) {
    for (size_t j = 0; !row.comment && j < std::min(row.cells.size(), layout.names.size()); ++j) {
      if (!row.cells[j].empty() && !ParseNumber(row.cells[j], layout.mark))
        layout.numeric[j] = false;
    }
  }
}

}  // namespace

std::string_view TakeLine(std::string_view& text) {
  const size_t end =
      std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  return line;
}

bool IsBlank(std::string_view line, char separator) {
  return IsComment(line, separator) || std::ranges::all_of(line, [&](char c) {
           return c == separator || c == ' ' || c == '\t' || c == '"' || c == '\x1a';
         });
}

Layout FindLayout(std::string_view head, const DataSource& source) {
  const std::vector<Line> lines = FirstLines(head);
  Layout layout{.separator = SeparatorOf(lines), .names = {}, .numeric = {}, .notes = {}};
  std::vector<Row> rows;
  for (const Line& line : lines) {
    std::string_view text = line.text;
    const bool comment = IsComment(text, layout.separator);  // numpy.savetxt makes the header one.
    if (comment) text.remove_prefix(1);
    if (!IsBlank(text, layout.separator))
      rows.emplace_back(line, Split(text, layout.separator), comment);
  }
  const Row* usual = Usual(rows);
  if (usual == nullptr) throw source.Error("has no row of numbers.");

  const size_t first = FirstData(rows, *usual);
  const Row* header = HeaderAbove(rows, first, *usual, layout.notes);
  layout.named = header != nullptr;
  size_t start = first;
  if (!layout.named && CountsColumns(rows, first)) {
    header = &rows[start++];
    layout.notes.push_back(Formatted("Line {} numbers the columns, so it was taken as a header.",
                                     header->line.number));
  }
  layout.data_offset = rows[start].line.offset;
  layout.data_line = rows[start].line.number;
  layout.quoted = head.find('"', layout.data_offset) != std::string_view::npos;

  // Cells after the last name may only be empty.
  layout.names = header != nullptr ? header->cells : std::vector<std::string>(usual->cells.size());
  while (layout.names.size() > usual->cells.size() && layout.names.back().empty())
    layout.names.pop_back();
  if (usual->filled <= layout.names.size() && layout.names.size() < usual->cells.size())
    layout.names.resize(usual->cells.size());
  if (!layout.named && usual->cells.back().empty() && usual->cells.size() > 1)
    layout.trailing = true;
  if (header != nullptr && layout.names[0].empty())
    layout.names[0] = "index";  // As pandas leaves it.
  for (size_t j = 0; j < layout.names.size(); ++j) {
    if (layout.names[j].empty()) layout.names[j] = std::to_string(j);
  }
  FindTypes(std::span(rows).subspan(start), layout);
  return layout;
}

}  // namespace myna
