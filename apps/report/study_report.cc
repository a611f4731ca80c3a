#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <cmath>
#include <set>

#include "apps/report/reports.h"
#include "apps/report/study_charts.h"
#include "apps/runner/run_folder.h"
#include "apps/runner/version.h"
#include "core/files.h"
#include "core/formatted.h"

namespace myna {
namespace {

// Returns the groups that have a value, from the best on.
std::vector<int> Ranked(const MetricAnalysis& metric) {
  std::vector<int> groups;
  for (int g = 0; g < std::ssize(metric.spreads); ++g) {
    if (metric.spreads[g]) groups.push_back(g);
  }
  std::ranges::stable_sort(groups, {}, [&](int g) {
    return (metric.higher_is_better ? -1 : 1) * metric.spreads[g]->summary.median;
  });
  return groups;
}

// The median across a group's finished runs, or NaN unless they all have the figure.
double Across(const Analysis& analysis, int group, const std::string& figure) {
  std::vector<double> values;
  for (const int k : analysis.groups[group].cells) {
    if (analysis.outcomes[k].status != Outcome::Status::kDone) continue;
    values.push_back(ValueOf(analysis.outcomes[k].figures, figure, analysis.plan.report.statistic));
    if (std::isnan(values.back())) return values.back();
  }
  return values.empty() ? std::nan("") : MedianOf(values);
}

std::string Answer(const Analysis& analysis, const MetricAnalysis& metric,
                   const std::vector<int>& ranked) {
  const int best = ranked.front();
  std::string text = Formatted("Over {} runs, the ", analysis.Count(Outcome::Status::kDone));
  const std::string median = Brief(metric.spreads[best]->summary.median);
  if (ranked.size() == 1) {
    text += Formatted("median {} is {}", metric.name, median);
  } else {
    text += Formatted("{} median {} is {}, with {}. The {} is {}, with {}",
                      metric.higher_is_better ? "highest" : "lowest", metric.name, median,
                      analysis.plan.Describe(analysis.groups[best].levels),
                      metric.higher_is_better ? "lowest" : "highest",
                      Brief(metric.spreads[ranked.back()]->summary.median),
                      analysis.plan.Describe(analysis.groups[ranked.back()].levels));
  }
  if (metric.name == "score") return text + ". Random actions score 0, and the expert 1.";
  const double score = Across(analysis, best, "score");
  return text + (std::isnan(score)
                     ? "."
                     : Formatted(". With random as 0 and the expert as 1, {} scores {:.3f}.",
                                 ranked.size() == 1 ? "that" : "the first", score));
}

TitledTable Beside(const Analysis& analysis, const MetricAnalysis& metric,
                   const std::vector<int>& ranked) {
  constexpr size_t kMost = 8;
  TitledTable table{.title = Formatted("{}: medians of {}", metric.name,
                                       ranked.size() > kMost
                                           ? Formatted("the first {} settings in that order", kMost)
                                           : "each setting"),
                    .rows = {{"setting", "policy", "expert", "random", "score"}}};
  const auto cell = [](double value) { return std::isnan(value) ? "" : Brief(value); };
  for (const int g : std::span(ranked).first(std::min(ranked.size(), kMost))) {
    table.rows.push_back(
        {analysis.plan.Describe(analysis.groups[g].levels), cell(Across(analysis, g, metric.name)),
         cell(Across(analysis, g, "expert." + metric.name)),
         cell(Across(analysis, g, "random." + metric.name)), cell(Across(analysis, g, "score"))});
  }
  return table;
}

int TypicalCell(const Analysis& analysis, const MetricAnalysis& metric, int group) {
  std::vector<std::pair<double, int>> runs;
  for (const int k : analysis.groups[group].cells) {
    const auto& by_seed = metric.spreads[group]->by_seed;
    if (const auto run = by_seed.find(analysis.plan.cells[k].seed); run != by_seed.end())
      runs.emplace_back(run->second, k);
  }
  std::ranges::sort(runs);
  return runs[runs.size() / 2].second;
}

}  // namespace

Page StudyReport(const std::filesystem::path& folder, const RerunOptions& rerun,
                 const Registry& registry) {
  const Plan plan = LoadPlan(folder / kPlanFileName);
  const Analysis analysis = Analyze(plan, ReadOutcomes(plan, folder));
  Page page{.title = plan.title};
  Section& answer =
      page.sections.emplace_back(Section{.title = "The answer", .warnings = WarningsOf(analysis)});
  std::filesystem::path example = folder / plan.cells.at(0).folder;
  if (analysis.metrics.empty()) {
    answer.paragraphs.emplace_back("No run has a result yet.");
  } else {
    const MetricAnalysis& chief = analysis.metrics[0];
    const auto score = std::ranges::find(analysis.metrics, "score", &MetricAnalysis::name);
    const bool by_score = plan.several_systems && score != analysis.metrics.end();
    const MetricAnalysis& judge = by_score ? *score : chief;
    const std::vector<int> ranked = Ranked(judge);
    answer.paragraphs.push_back(
        plan.several_systems && !by_score
            ? "The settings have different systems, so compare each with its own expert."
            : Answer(analysis, judge, ranked));
    answer.tables.push_back(Beside(analysis, chief, ranked));
    page.sections.push_back(CurveSection(analysis, folder));
    page.sections.push_back(MetricSection(analysis));

    const Cell& typical = plan.cells[TypicalCell(analysis, judge, ranked[0])];
    example = folder / typical.folder;
    AddClosedLoop(example, rerun, registry, page);
    for (const std::string& warning : page.sections.back().warnings)
      page.sections.front().warnings.push_back(
          Formatted("In {}, the one run analysed: {}", typical.folder, warning));
    for (Section& section : std::ranges::subrange(page.sections.end() - 2, page.sections.end())) {
      if (!section.empty())
        section.paragraphs.insert(section.paragraphs.begin(),
                                  Formatted("This is for {}, the middle run of the best setting. "
                                            "Run myna report on any other cell to see its own.",
                                            typical.folder));
    }
    page.sections.push_back(
        {.title = "Tables",
         .paragraphs = {Formatted("Each run counts as the {} over its test episodes. IQM is the "
                                  "mean of the middle half of the runs. Intervals are from "
                                  "resampling the seeds, and are too narrow below about ten.",
                                  plan.report.statistic)},
         .tables = TablesOf(analysis)});
  }

  std::set<std::string> versions;
  for (const Outcome& outcome : analysis.outcomes) {
    if (!outcome.version.empty()) versions.insert(outcome.version);
  }
  page.sections.push_back(
      {.title = "Repeating it",
       .paragraphs = {Formatted("The runs are from Myna {}, and Myna {} wrote this page. Below "
                                "is the study, and then every option of one cell.",
                                boost::join(versions, " and "), kVersion)},
       .preformatted = Formatted("{}\n# ---- {}\n{}", plan.source, example.filename().string(),
                                 exists(example / kConfigFileName)
                                     ? ReadFile(example / kConfigFileName, size_t{64} << 20)
                                     : "")});
  return page;
}

}  // namespace myna
