#include "plugins/formats/csv/layout.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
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

// What spreadsheets and R write for a missing value.
bool IsMissing(const std::string& cell) {
  static const std::regex kMissing(
      R"(n/?a|null|none|#(n/a|div/0!|value!|ref!|num!|name\?|null!|#+))", std::regex::icase);
  return cell.size() < 20 && std::regex_match(cell, kMissing);
}

bool IsUnit(const std::string& cell) {
  static const std::regex kUnit(
      R"(|-|1|%|\[.*\]|\(.*\)|.*([/^]|°|·|²|µ|μ|Ω).*|[mkuM]?[smgNVAWJKLC]|cm|sec|min|h|rad|deg[CF]?|)"
      R"(N.?m|k?Hz|rpm|[khM]?Pa|m?bar|psi|ft|in|lbf?|px|(deg|radian|volt|amp|met|newton|second)[a-z]*)");
  return cell.size() < 20 && !IsMissing(cell) && std::regex_match(cell, kUnit);
}

struct Row {
  Row(Line line, std::vector<std::string> split, bool comment)
      : line(line), cells(std::move(split)), comment(comment) {
    numbers = comment ? 0 : std::ranges::count_if(cells, IsNumber);
    filled = std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
  }

  // A row with 1 for a pure number counts if most of its cells are other units.
  bool units() const {
    return std::ranges::all_of(cells, IsUnit) && (numbers == 0 || 2 * numbers < filled);
  }
  // Whether it names the columns in the usual way, and so can be nothing but the header.
  bool conventional() const {
    return std::ranges::count_if(cells, [](const std::string& cell) {
             return IsObservationName(cell) || IsActionName(cell);
           }) > 1;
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
      if (IsEmpty(line.text, separator) || IsComment(line.text, separator, /*hash_ids=*/true))
        continue;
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
    if (row.units()) return false;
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
  // Loggers write up to three lines about the columns under their names.
  for (size_t between = 1; between <= 3 && between < above && !nearest.conventional(); ++between) {
    const Row& row = rows[above - 1 - between];
    if (row.filled + 1 < usual.filled || !full(row) || row.numbers > 0 ||
        (!row.conventional() && (between > 1 || !nearest.units())))
      continue;
    notes.push_back(
        Formatted("Line {} was taken as the header, and {} as its units.", row.line.number,
                  between == 1 ? Formatted("line {}", nearest.line.number)
                               : Formatted("the lines down to {}", nearest.line.number)));
    return &row;
  }
  return full(nearest) || (telling(nearest) && nearest.filled > 1) ? &nearest : nullptr;
}

// Of several lines between the header and the data, the units are the one that looks most so.
std::vector<std::string> UnitsIn(std::span<const Row> between) {
  const auto known = [](const Row& row) {
    return std::ranges::count_if(
        row.cells, [](const std::string& cell) { return !cell.empty() && IsUnit(cell); });
  };
  const auto best = std::ranges::max_element(between, {}, known);
  if (best == between.end() || (known(*best) == 0 && (between.size() > 1 || best->comment)))
    return {};
  return best->cells;
}

// A logger that restarts writes its header again. If the later rows are the commoner, the earlier
// table would pass for a preamble.
void RequireOneHeader(std::span<const Row> preamble, const Row& header, const DataSource& source) {
  for (size_t i = 0; i < preamble.size(); ++i) {
    const Row& row = preamble[i];
    const size_t shared = std::ranges::count_if(row.cells, [&](const std::string& cell) {
      return !cell.empty() && std::ranges::count(header.cells, cell) > 0;
    });
    const auto is_its_data = [&](const Row& below) {
      return below.cells.size() == row.cells.size() && 2 * below.numbers >= below.filled;
    };
    if (row.numbers == 0 && (row.conventional() || (shared > 1 && 2 * shared > row.filled)) &&
        std::ranges::any_of(preamble.subspan(i + 1), is_its_data))
      throw InputError(Formatted(
          "{}, line {}: a second header, of {} cells, follows that of line {}, of {}. Save each "
          "table as a file of its own.",
          source.path.string(), header.line.number, header.cells.size(), row.line.number,
          row.cells.size()));
  }
}

void NoteSkippedNumbers(std::span<const Row> preamble, const DataSource& source,
                        std::vector<std::string>& notes) {
  std::vector<int64_t> lines;
  for (const Row& row : preamble) {
    if (row.numbers > 0) lines.push_back(row.line.number);
  }
  if (!lines.empty())
    notes.push_back(Formatted(
        "In {}, lines with numbers above the table were skipped: {} in all, from line {}.",
        source.path.string(), lines.size(), lines.front()));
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

// R and pandas write a rising label before each row, and no name over it. If the header's first
// name is a counter's, the name that it lacks could as well be its last.
bool HasRowLabels(const Row& header, std::span<const Row> data) {
  static const std::regex kCounter("t|time|step|index|frame", std::regex::icase);
  if (header.cells[0].size() < 20 && std::regex_match(header.cells[0], kCounter)) return false;
  std::optional<double> before;
  for (const Row& row : data) {
    if (row.comment || row.cells.size() != header.cells.size() + 1) continue;
    const std::optional<double> label = ParseNumber(row.cells[0]);
    if (!label || *label != std::floor(*label) || label <= before) return false;
    before = label;
  }
  return before.has_value();
}

bool MarksEpisodes(const Line& line, char separator) {
  static const std::regex kId(
      R"(#? *(episode|ep|run|trial|traj|trajectory|demo|id)([-_ ]?(id|index|no|number))?)",
      std::regex::icase);
  const std::vector<std::string> cells = Split(line.text, separator);
  return cells.size() > 1 && cells[0].size() < 30 && std::regex_match(cells[0], kId) &&
         std::ranges::none_of(cells, IsNumber);
}

void FindTypes(std::span<const Row> data, Layout& layout) {
  const auto each_cell = [&](const auto& visit) {
    for (size_t j = 0; j < layout.names.size(); ++j) {
      for (const Row& row : data) {
        if (!row.comment && j < row.cells.size() && !row.cells[j].empty()) visit(j, row.cells[j]);
      }
    }
  };
  each_cell([&](size_t j, const std::string& cell) { layout.notation.Observe(j, cell); });
  layout.notation.Settle();
  // Until the mark is known, cells stay text. Among bare commas it can only be a point.
  const std::optional<char> mark = layout.notation.mark();
  layout.numeric.assign(layout.names.size(), mark || (layout.separator == ',' && !layout.quoted));
  each_cell([&](size_t j, const std::string& cell) {
    if (!ParseNumber(cell, mark.value_or('.'))) layout.numeric[j] = false;
  });
}

}  // namespace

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

std::string_view TakeLine(std::string_view& text) {
  const size_t end =
      std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  return line;
}

bool IsEmpty(std::string_view line, char separator) {
  return std::ranges::all_of(line, [&](char c) {
    return c == separator || c == ' ' || c == '\t' || c == '"' || c == '\x1a';
  });
}

bool IsComment(std::string_view line, char separator, bool hash_ids) {
  if (!line.starts_with('#')) return false;
  const std::vector<std::string> cells = Split(line, separator);
  if (cells.size() == 1) return true;
  const bool id =
      hash_ids && cells[0].size() > 1 && cells[0].find(' ') == std::string::npos &&
      2 * std::ranges::count_if(
              cells, [](const std::string& cell) { return cell.empty() || IsNumber(cell); }) >=
          std::ssize(cells);
  return !id && !IsMissing(cells[0]);
}

Layout FindLayout(std::string_view head, std::optional<char> mark, const DataSource& source) {
  const std::vector<Line> lines = FirstLines(head);
  const char separator = SeparatorOf(lines);
  Layout layout{.separator = separator,
                .notation = Notation(separator, mark),
                .hash_ids = std::ranges::any_of(
                    lines, [&](const Line& line) { return MarksEpisodes(line, separator); }),
                .names = {},
                .units = {},
                .numeric = {},
                .notes = {}};
  std::vector<Row> rows;
  for (const Line& line : lines) {
    std::string_view text = line.text;
    // numpy.savetxt makes the header one.
    const bool comment = IsComment(text, separator, layout.hash_ids);
    if (comment) text.remove_prefix(1);
    if (!IsEmpty(text, separator) && !(comment && text.starts_with('#')))
      rows.emplace_back(line, Split(text, separator), comment);
  }
  const Row* usual = Usual(rows);
  if (usual == nullptr) throw source.Error("has no row of numbers.");

  const size_t first = FirstData(rows, *usual);
  const Row* header = HeaderAbove(rows, first, *usual, layout.notes);
  layout.named = header != nullptr;
  const std::span<const Row> preamble(
      rows.data(), layout.named ? static_cast<size_t>(header - rows.data()) : first);
  if (layout.named) {
    RequireOneHeader(preamble, *header, source);
    layout.units = UnitsIn(std::span(rows).first(first).subspan(preamble.size() + 1));
  }
  NoteSkippedNumbers(preamble, source, layout.notes);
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
  if (layout.named && usual->filled == layout.names.size() + 1 &&
      HasRowLabels(*header, std::span(rows).subspan(start))) {
    layout.names.insert(layout.names.begin(), "index");
    if (layout.units.size() + 1 == layout.names.size()) layout.units.emplace(layout.units.begin());
    layout.notes.emplace_back(
        "The header has one name fewer than the rows have cells, so their first cells were taken "
        "as the rows' labels.");
  }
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
