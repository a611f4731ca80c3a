#include "apps/myna/print_result.h"

#include <algorithm>
#include <iostream>

#include "apps/runner/figure_text.h"
#include "apps/runner/result.h"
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

void Warn(const std::string& warning) { std::cerr << "myna: warning: " << warning << "\n"; }

void PrintVerdict(const Json& result, bool json, std::span<const std::string> shown) {
  std::cout.flush();
  for (const std::string warning : result.at("warnings")) {
    if (std::ranges::count(shown, warning) == 0) Warn(warning);
  }
  // A result of version 1 has none.
  if (!json && result.contains("verdict"))
    std::cout << result.at("verdict").get<std::string>() << "\n";
}

void PrintResult(const Json& result, bool json) {
  if (json) {
    std::cout << Dump(result, /*indented=*/true);
    return;
  }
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
    for (const auto& [title, key] : {std::pair{"  the expert's", "expert_metrics"},
                                     {"  the demonstrations'", "demonstration_metrics"},
                                     {"  of random actions", "random_metrics"}}) {
      const bool wanted = std::string_view(key) != "random_metrics" || name == ChiefMetric(result);
      if (wanted && result.contains(key) && result.at(key).contains(name))
        rows.push_back(Row(title, result.at(key).at(name)));
    }
  }
  if (result.contains("endings")) {
    const Json& endings = result.at("endings");
    notes += Formatted(
        "Episodes that reached the time limit: {}; that terminated: {}; that diverged: {}.\n",
        endings.at("truncated").dump(), endings.at("terminated").dump(),
        endings.at("diverged").dump());
  }
  if (result.contains("violation_share")) {
    notes += Formatted("Episodes that broke a state limit: {}. The worst excess was {}.\n",
                       Percent(result.at("violation_share")), Percent(result.at("worst_excess")));
  }
  if (result.value("score", Json()).is_number())
    notes +=
        Formatted("The score is {:.3f}, where random actions are 0 and what it imitates is 1.\n",
                  NumberOf(result.at("score")));
  if (std::ranges::any_of(rows, [](const auto& row) { return row.size() > 2; }))
    rows.insert(rows.begin(), {"", "median", "20%", "80%", "mean"});
  std::cout << Formatted("The policy over {} test episodes:\n{}{}",
                         result.at("episodes").get<int>(), FormatTable(rows, 1), notes);
}

}  // namespace myna
