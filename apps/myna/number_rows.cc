#include "apps/myna/number_rows.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "core/error.h"
#include "core/formatted.h"
#include "core/number_text.h"
#include "core/system.h"

namespace myna {
namespace {

void Split(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  for (size_t begin = 0; begin <= line.size();) {
    const size_t end = std::min(line.find(separator, begin), line.size());
    const std::string_view cell = Trim(line.substr(begin, end - begin), " \t\"");
    if (separator != ' ' || !cell.empty()) cells.push_back(cell);
    begin = end + 1;
  }
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
}

// Spreadsheets that write decimal commas separate by semicolons or tabs. A line with neither, no
// comma and several numbers is what numpy.savetxt writes.
char SeparatorOf(std::string_view line) {
  for (const char separator : {';', '\t', ','}) {
    if (line.find(separator) != std::string_view::npos) return separator;
  }
  return ' ';
}

}  // namespace

void ParseRows(std::string_view text, int64_t first_line, Table<>& rows) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr size_t kLongestQuote = 40;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> cells;
  std::vector<double> row;
  for (int64_t number = first_line; !text.empty(); ++number) {
    const size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = Trim(text.substr(0, end), " \r");
    text.remove_prefix(std::min(end + 1, text.size()));
    // A row of bare separators is not skipped: it may stand for missing values.
    if (line.empty()) continue;
    Split(line, SeparatorOf(line), cells);
    row.resize(cells.size());
    for (size_t j = 0; j < cells.size(); ++j) {
      row[j] = ParseNumber(cells[j], cells[j].find(',') == std::string_view::npos ? '.' : ',')
                   .value_or(NAN);
      if (std::abs(row[j]) <= kDivergence) continue;
      throw InputError(
          Formatted("stdin:{}: column {} must be a number between -1e18 and 1e18, but is \"{}\".{}",
                    number, j + 1, cells[j].substr(0, kLongestQuote),
                    number == 1 ? " The input is rows of numbers with no header." : ""));
    }
    if (std::ssize(row) != rows.columns()) {
      throw InputError(Formatted("stdin:{}: the row has {} numbers, but the policy takes {}.",
                                 number, row.size(), rows.columns()));
    }
    rows.Append(View(row));
  }
}

std::string FormatRows(MatrixView rows, Precision precision) {
  std::string text;
  std::array<char, 32> digits{};
  for (Eigen::Index i = 0; i < rows.rows(); ++i) {
    for (Eigen::Index j = 0; j < rows.cols(); ++j) {
      const auto print = [&](auto number) {
        return std::to_chars(digits.begin(), digits.end(), number).ptr;
      };
      text.append(digits.data(), precision == Precision::kDouble
                                     ? print(rows(i, j))
                                     : print(static_cast<float>(rows(i, j))));
      text += j + 1 < rows.cols() ? ',' : '\n';
    }
  }
  return text;
}

}  // namespace myna
