#include <cmath>

#include "apps/report/closed_loop.h"
#include "apps/report/curves.h"
#include "apps/report/reports.h"
#include "apps/runner/result.h"
#include "apps/runner/run_folder.h"
#include "apps/runner/version.h"
#include "core/files.h"
#include "core/formatted.h"

namespace myna {
namespace {

Json Of(const Json& result, const char* whose, const std::string& metric) {
  return result.value(whose, Json::object()).value(metric, Json());
}

std::string Answer(const Json& result) {
  const std::string name = ChiefMetric(result);
  const std::string statistic = ChiefStatistic(name);
  const Json own = Of(result, "metrics", name);
  if (own.is_null()) return "The run measured nothing. Name some evaluation.metrics.";
  std::string text =
      Formatted("The policy's {}{} is {}", own.contains("value") ? "" : statistic + " ", name,
                Brief(Headline(own, statistic)));
  if (own.contains("predicting_mean"))
    text += Formatted(", against {} for predicting the mean action",
                      Brief(NumberOf(own["predicting_mean"])));
  const char* joint = ", against";
  for (const auto& [whose, words] : {std::pair{"expert_metrics", "the expert"},
                                     {"demonstration_metrics", "the demonstrations"},
                                     {"random_metrics", "random actions"}}) {
    if (const Json other = Of(result, whose, name); !other.is_null())
      text += Formatted("{} {} for {}", std::exchange(joint, " and"),
                        Brief(Headline(other, statistic)), words);
  }
  const double score = NumberOf(result.value("score", Json()));
  return text +
         (std::isnan(score)
              ? "."
              : Formatted(". With random as 0 and the expert as 1, it scores {:.3f}.", score));
}

TitledTable Beside(const Json& result) {
  TitledTable table{
      .title = Formatted("Medians over {} test episodes", result.at("episodes").dump()),
      .rows = {{"metric", "policy", "20%", "80%", "expert", "random"}}};
  const auto cell = [](const Json& summary, const char* statistic) {
    return summary.is_null() ? "" : Brief(Headline(summary, statistic));
  };
  for (const auto& [name, summary] : result.at("metrics").items()) {
    const Json spread = summary.contains("value") ? Json() : summary;
    const Json expert = OfExpert(result, name);
    table.rows.push_back({name, cell(summary, "median"), cell(spread, "p20"), cell(spread, "p80"),
                          cell(expert, "median"),
                          cell(Of(result, "random_metrics", name), "median")});
  }
  return table;
}

}  // namespace

void AddClosedLoop(const std::filesystem::path& run, const RerunOptions& rerun,
                   const Registry& registry, Page& page) {
  page.sections.push_back(TrajectorySection(run, rerun.changes, registry));
  page.sections.push_back(StabilitySection(run, rerun.changes, rerun.stability, registry));
}

Page RunReport(const std::filesystem::path& folder, const RerunOptions& rerun,
               const Registry& registry) try {
  if (!exists(folder / kResultFileName))
    throw InputError(Formatted(
        "The run in {} has not finished. Carry on with `myna run` and --resume.", folder.string()));
  const Json result = ReadJson(folder / kResultFileName);
  Page page{.title = Formatted("Run {}", canonical(folder).filename().string())};
  page.sections.push_back({.title = "The answer",
                           .paragraphs = {Answer(result)},
                           .warnings = result.at("warnings"),
                           .tables = {Beside(result)}});

  const Logs logs({folder}, "median");
  Section& curves = page.sections.emplace_back("Learning curves");
  for (const std::string& key : logs.usual_keys())
    curves.charts.push_back(
        {.title = key, .x_title = "round", .y_title = "", .lines = {logs.Curve(key, key)}});
  if (logs.usual_keys().size() == 1)
    curves.paragraphs.emplace_back("Set evaluation.every to see the metrics along the way.");
  AddClosedLoop(folder, rerun, registry, page);
  std::ranges::copy(page.sections.back().warnings,
                    std::back_inserter(page.sections.front().warnings));

  TitledTable figures{.title = "Every figure of the result", .rows = {{"figure", "value"}}};
  for (const auto& [name, value] : FiguresOf(result))
    figures.rows.push_back(
        {name, value == std::floor(value) ? Formatted("{:.12g}", value) : Brief(value)});
  page.sections.push_back({.title = "Tables", .tables = {figures}});
  page.sections.push_back(
      {.title = "Repeating it",
       .paragraphs = {Formatted("Myna {} ran it, and Myna {} wrote this page. Save these options "
                                "as a file, and give that to myna run.",
                                result.value("version", "of an unknown version"), kVersion)},
       .preformatted = ReadFile(folder / kConfigFileName, size_t{64} << 20)});
  return page;
} catch (const Json::exception& error) {
  throw InputError(
      Formatted("{} is damaged ({}).", (folder / kResultFileName).string(), error.what()));
}

}  // namespace myna
