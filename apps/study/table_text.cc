#include "apps/study/table_text.h"

#include <boost/algorithm/string.hpp>
#include <map>

#include "core/formatted.h"
#include "core/number_text.h"

namespace myna {

std::string ToCsv(const TextRows& rows) {
  std::string text;
  for (const auto& row : rows) {
    for (size_t j = 0; j < row.size(); ++j) {
      std::string cell = row[j];
      if (Trim(cell, " \t\r\n").find_first_of("=+-@") == 0 && !ParseNumber(cell))
        cell.insert(0, "'");
      if (cell.find_first_of(",;\"\t\r\n") != std::string::npos)
        cell = Formatted("\"{}\"", boost::replace_all_copy(cell, "\"", "\"\""));
      text += cell + (j + 1 < row.size() ? ',' : '\n');
    }
  }
  return text;
}

std::string ToLatex(const TextRows& rows) {
  static const std::map<char, std::string> kEscapes{{'\\', R"(\textbackslash{})"},
                                                    {'^', R"(\textasciicircum{})"},
                                                    {'~', R"(\textasciitilde{})"},
                                                    {'<', R"(\textless{})"},
                                                    {'>', R"(\textgreater{})"},
                                                    {'|', R"(\textbar{})"},
                                                    {'[', "{[}"},
                                                    {'*', "{*}"},
                                                    {'\n', " "},
                                                    {'\r', " "},
                                                    {'&', R"(\&)"},
                                                    {'%', R"(\%)"},
                                                    {'$', R"(\$)"},
                                                    {'#', R"(\#)"},
                                                    {'_', R"(\_)"},
                                                    {'{', R"(\{)"},
                                                    {'}', R"(\})"}};
  std::string text =
      Formatted("\\begin{{tabular}}{{{}}}\n\\hline\n", std::string(rows[0].size(), 'l'));
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t j = 0; j < rows[i].size(); ++j) {
      for (const char c : rows[i][j])
        text += kEscapes.contains(c) ? kEscapes.at(c) : std::string(1, c);
      text += j + 1 < rows[i].size() ? " & " : " \\\\\n";
    }
    if (i == 0) text += "\\hline\n";
  }
  return text + "\\hline\n\\end{tabular}\n";
}

}  // namespace myna
