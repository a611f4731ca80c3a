#include "apps/myna/print_result.h"

#include <algorithm>
#include <iostream>

#include "apps/runner/text_table.h"
#include "core/formatted.h"

namespace myna {
namespace {

std::vector<std::string> Row(const std::string& title, const Json& summary) {
  std::vector<std::string> row{title};
  if (summary.contains("value")) {  // One figure for the whole loop.
    return {title, summary.at("value").is_null()
                       ? "none"
                       : Formatted("{:#.4g}", NumberOf(summary.at("value")))};
  }
  for (const char* key : {"median", "p20", "p80", "mean"}) {
    row.push_back(Formatted("{:#.4g}", NumberOf(summary.at(key))));
  }
  return row;
}

}  // namespace

void PrintResult(const Json& result, bool json) {
  for (const Json& warning : result.at("warnings")) {
    std::cerr << "myna: warning: " << warning.get<std::string>() << "\n";
  }
  if (json) {
    std::cout << Dump(result, /*indented=*/true);
    return;
  }
  const Json of_expert = result.value("expert_metrics", Json::object());
  TextRows rows;
  std::string notes;
  for (const auto& [name, summary] : result.at("metrics").items()) {
    rows.push_back(Row(name, summary));
    if (summary.contains("note"))
      notes += Formatted("{}: {}\n", name, summary.at("note").get<std::string>());
    for (const auto& [key, finding] : summary.items()) {
      if (summary.contains("value") && key != "value" && finding.is_number())
        rows.push_back({"  " + key, Formatted("{:.4g}", NumberOf(finding))});
    }
    if (of_expert.contains(name)) rows.push_back(Row("  the expert's", of_expert.at(name)));
  }
  if (std::ranges::any_of(rows, [](const auto& row) { return row.size() > 2; }))
    rows.insert(rows.begin(), {"", "median", "20%", "80%", "mean"});
  std::cout << Formatted("The policy over {} test episodes:\n{}{}",
                         result.at("episodes").get<int>(), FormatTable(rows, 1), notes);
}

}  // namespace myna
