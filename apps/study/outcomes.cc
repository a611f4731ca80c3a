#include "apps/study/outcomes.h"

#include <algorithm>
#include <cmath>

#include "apps/runner/result.h"
#include "apps/runner/run_folder.h"
#include "apps/study/sweep.h"
#include "apps/study/table_text.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/number_text.h"
#include "core/parallel.h"

namespace myna {
namespace {

void Flatten(const Json& json, const std::string& name, Figures& figures) {
  if (json.is_number() || json == "inf" || json == "-inf")
    figures.emplace_back(name, NumberOf(json));
  if (json.is_boolean()) figures.emplace_back(name, json.get<bool>() ? 1 : 0);
  if (!json.is_object()) return;
  for (const auto& [key, value] : json.items())
    Flatten(value, name.empty() ? key : Formatted("{}.{}", name, key), figures);
}

Outcome ReadOutcome(const std::filesystem::path& cell) {
  Outcome outcome;
  try {
    if (exists(cell / kResultFileName)) {
      const Json result = ReadJson(cell / kResultFileName);
      return {.status = Outcome::Status::kDone,
              .failure = "",
              .figures = FiguresOf(result),
              .warnings = result.at("warnings"),
              .version = result.value("version", ""),
              .higher_is_better = result.value("higher_is_better", std::vector<std::string>())};
    }
    if (!exists(cell / kFailureFileName)) return outcome;
    outcome.failure = Trim(ReadFile(cell / kFailureFileName, -1), "\n");
  } catch (const InputError&) {
    return outcome;  // Another sweep has just taken it up again.
  } catch (const Json::exception&) {
    outcome.failure =
        Formatted("its {} is damaged. Remove that to evaluate the run again.", kResultFileName);
  }
  outcome.status = Outcome::Status::kFailed;
  return outcome;
}

}  // namespace

Figures FiguresOf(const Json& result) {
  Figures figures;
  Flatten(result.at("metrics"), "", figures);
  for (const char* key : {"score", "diverged", "learner", "cost"})
    Flatten(result.value(key, Json::object()), key, figures);
  for (const auto& [name, summary] : result.at("metrics").items())
    Flatten(OfExpert(result, name), "expert." + name, figures);
  Flatten(result.value("random_metrics", Json::object()), "random", figures);
  return figures;
}

double ValueOf(const Figures& figures, const std::string& metric, const std::string& statistic) {
  for (const std::string& name :
       {metric, metric + ".value", Formatted("{}.{}", metric, statistic)}) {
    if (const double value = FigureNamed(figures, name); !std::isnan(value)) return value;
  }
  return std::nan("");
}

std::vector<Outcome> ReadOutcomes(const Plan& plan, const std::filesystem::path& folder) {
  std::vector<Outcome> outcomes(plan.cells.size());
  ParallelFor(static_cast<int>(outcomes.size()),
              [&](int k) { outcomes[k] = ReadOutcome(folder / plan.cells[k].folder); });
  return outcomes;
}

std::string SummaryCsv(const Plan& plan, const std::vector<Outcome>& outcomes) {
  std::vector<std::string> names;
  for (const Outcome& outcome : outcomes) {
    for (const auto& [name, value] : outcome.figures) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
  }
  TextRows rows(1);
  for (const Dimension& dimension : plan.dimensions) rows[0].push_back(dimension.name);
  rows[0].insert(rows[0].end(), {"seed", "status"});
  rows[0].insert(rows[0].end(), names.begin(), names.end());
  rows[0].insert(rows[0].end(), {"folder", "failure"});

  for (size_t k = 0; k < outcomes.size(); ++k) {
    const Cell& cell = plan.cells[k];
    std::vector<std::string>& row = rows.emplace_back();
    for (size_t d = 0; d < cell.levels.size(); ++d)
      row.push_back(plan.dimensions[d].labels[cell.levels[d]]);
    row.insert(row.end(),
               {std::to_string(cell.seed),
                std::array{"missing", "failed", "done"}[static_cast<int>(outcomes[k].status)]});
    for (const std::string& name : names) {
      const double value = FigureNamed(outcomes[k].figures, name);
      row.push_back(std::isnan(value) ? "" : Formatted("{}", value));
    }
    row.insert(row.end(), {cell.folder, outcomes[k].failure});
  }
  return ToCsv(rows);
}

}  // namespace myna
