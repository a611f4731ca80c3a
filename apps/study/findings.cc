#include "apps/study/findings.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/formatted.h"

namespace myna {
namespace {

using Row = std::vector<std::string>;

// Returns the labels of these levels, or with `header` their dimensions' names, and then `rest`.
Row Labelled(const Plan& plan, const std::vector<int>& levels, bool header, const Row& rest) {
  Row row;
  for (size_t d = 0; d < levels.size(); ++d) {
    if (levels[d] >= 0)
      row.push_back(header ? plan.dimensions[d].name : plan.dimensions[d].labels[levels[d]]);
  }
  row.insert(row.end(), rest.begin(), rest.end());
  return row;
}

std::string Interval(const Estimate& estimate) {
  return std::isnan(estimate.low)
             ? "none"
             : Formatted("{} to {}", Brief(estimate.low), Brief(estimate.high));
}

TitledTable SpreadTable(const Analysis& analysis, const MetricAnalysis& metric) {
  const Plan& plan = analysis.plan;
  TitledTable table{
      .title = metric.name + ", across seeds",
      .rows = {Labelled(plan, analysis.groups[0].levels, true,
                        {"runs", "failed", "median", "20%", "80%", "IQM", "95% interval"})}};
  for (size_t g = 0; g < analysis.groups.size(); ++g) {
    const std::optional<Spread>& spread = metric.spreads[g];
    Row rest{std::to_string(spread ? spread->by_seed.size() : 0),
             std::to_string(analysis.groups[g].failed)};
    if (spread)
      rest.insert(rest.end(),
                  {Brief(spread->summary.median), Brief(spread->summary.p20),
                   Brief(spread->summary.p80), Brief(spread->iqm.value), Interval(spread->iqm)});
    rest.resize(7, "none");
    table.rows.push_back(Labelled(plan, analysis.groups[g].levels, false, rest));
  }
  return table;
}

TitledTable ComparisonTable(const Analysis& analysis, const MetricAnalysis& metric) {
  const Plan& plan = analysis.plan;
  TitledTable table{.title = Formatted("{}, less that of {} at the same seed", metric.name,
                                       plan.dimensions[analysis.compared].labels[0]),
                    .rows = {Labelled(plan, analysis.groups[0].levels, true,
                                      {"pairs", "lower", "higher", "median", "95% interval"})}};
  for (const Comparison& c : metric.comparisons) {
    table.rows.push_back(
        Labelled(plan, analysis.groups[c.group].levels, false,
                 {std::to_string(c.pairs), std::to_string(c.lower), std::to_string(c.higher),
                  Brief(c.difference.value), Interval(c.difference)}));
  }
  return table;
}

TitledTable ScalingTable(const Analysis& analysis, const MetricAnalysis& metric) {
  const Plan& plan = analysis.plan;
  const Dimension& budget = plan.dimensions[analysis.budget];
  TitledTable table{.title = Formatted("{}, as a power of {}", metric.name, budget.name),
                    .rows = {Labelled(plan, metric.scalings[0].levels, true,
                                      {"exponent", "95% interval",
                                       "needed for " + Brief(metric.target), "95% interval"})}};
  const auto [least, most] = std::ranges::minmax(budget.numbers);
  for (const Scaling& s : metric.scalings) {
    const bool outside =
        std::isfinite(s.needed.value) && (s.needed.value < least || s.needed.value > most);
    table.rows.push_back(
        Labelled(plan, s.levels, false,
                 {Brief(s.exponent.value), Interval(s.exponent),
                  Brief(s.needed.value) + (outside ? " (extrapolated)" : ""), Interval(s.needed)}));
  }
  if (std::ranges::all_of(metric.scalings,
                          [](const Scaling& s) { return std::isnan(s.needed.value); })) {
    for (Row& row : table.rows) row.resize(row.size() - 2);
  }
  return table;
}

// Faults of the study's design, not of any run.
std::vector<std::string> DesignWarnings(const Analysis& analysis) {
  const Plan& plan = analysis.plan;
  std::vector<std::string> sentences;
  std::map<std::string, const Cell*> firsts;
  for (const Cell& cell : plan.cells) {
    const auto [first, fresh] = firsts.try_emplace(cell.folder, &cell);
    if (fresh) continue;
    sentences.push_back(
        Formatted("The settings ({}) and ({}) are one experiment, and share their runs.",
                  plan.Describe(first->second->levels), plan.Describe(cell.levels)));
    break;
  }
  const auto done = std::ranges::find(analysis.outcomes, Outcome::Status::kDone, &Outcome::status);
  for (const std::string& name : plan.report.metrics.value_or(Row())) {
    if (done == analysis.outcomes.end() ||
        std::ranges::count(analysis.metrics, name, &MetricAnalysis::name) > 0)
      continue;
    const auto figures = done->figures | std::views::keys;
    sentences.push_back(Formatted("report.metrics names \"{}\", which the runs do not have. {}",
                                  name, Suggest(name, Row(figures.begin(), figures.end()))));
  }
  return sentences;
}

Json SettingOf(const Plan& plan, const std::vector<int>& levels) {
  Json setting = Json::object();
  for (size_t d = 0; d < levels.size(); ++d) {
    const Dimension& dimension = plan.dimensions[d];
    if (levels[d] >= 0)
      setting[dimension.name] = dimension.numbers.empty() ? Json(dimension.labels[levels[d]])
                                                          : Json(dimension.numbers[levels[d]]);
  }
  return setting;
}

Json EstimateJson(const Estimate& estimate) {
  return ToJson(Figures{{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}});
}

}  // namespace

std::string Brief(double value) { return std::isnan(value) ? "none" : Formatted("{:.4g}", value); }

std::vector<TitledTable> TablesOf(const Analysis& analysis) {
  std::vector<TitledTable> tables;
  for (const MetricAnalysis& metric : analysis.metrics) {
    tables.push_back(SpreadTable(analysis, metric));
    if (!metric.comparisons.empty()) tables.push_back(ComparisonTable(analysis, metric));
    if (!metric.scalings.empty()) tables.push_back(ScalingTable(analysis, metric));
  }
  return tables;
}

std::vector<std::string> WarningsOf(const Analysis& analysis) {
  // Sentences that differ only in their numbers are one kind.
  struct Kind {
    int first;
    std::string text;
    int count = 0;
  };
  std::vector<Kind> failures;
  std::vector<Kind> warned;
  std::map<std::pair<bool, std::string>, size_t> places;
  const auto add = [&](std::vector<Kind>& kinds, int cell, const std::string& text) {
    std::string shape = text;
    std::erase_if(shape, [](unsigned char c) { return std::isdigit(c) != 0 || c == '.'; });
    const auto [place, fresh] = places.try_emplace({&kinds == &failures, shape}, kinds.size());
    ++(fresh ? kinds.emplace_back(cell, text) : kinds[place->second]).count;
  };
  for (int k = 0; k < std::ssize(analysis.outcomes); ++k) {
    const Outcome& outcome = analysis.outcomes[k];
    if (outcome.status == Outcome::Status::kFailed) add(failures, k, outcome.failure);
    for (const std::string& warning : outcome.warnings) add(warned, k, warning);
  }

  std::vector<std::string> sentences = DesignWarnings(analysis);
  const size_t cells = analysis.outcomes.size();
  for (const Kind& kind : failures)
    sentences.push_back(Formatted("{} of {} cells failed, and are not in the figures. In {}: {}",
                                  kind.count, cells, analysis.plan.cells[kind.first].folder,
                                  kind.text));
  if (const int missing = analysis.Count(Outcome::Status::kMissing); missing > 0)
    sentences.push_back(Formatted("{} of {} cells have not finished.", missing, cells));
  for (const Kind& kind : warned)
    sentences.push_back(Formatted("{} of {} runs warn as {} does: {}", kind.count, cells,
                                  analysis.plan.cells[kind.first].folder, kind.text));
  return sentences;
}

Json ToJson(const Analysis& analysis) {
  const Plan& plan = analysis.plan;
  Json json = {{"cells", analysis.outcomes.size()},
               {"done", analysis.Count(Outcome::Status::kDone)},
               {"failed", analysis.Count(Outcome::Status::kFailed)},
               {"missing", analysis.Count(Outcome::Status::kMissing)},
               {"warnings", WarningsOf(analysis)},
               {"higher_is_better", Json::array()},
               {"groups", Json::array()},
               {"comparisons", Json::array()},
               {"scalings", Json::array()}};
  for (const Group& group : analysis.groups)
    json["groups"].push_back({{"setting", SettingOf(plan, group.levels)},
                              {"done", group.done},
                              {"failed", group.failed},
                              {"metrics", Json::object()}});
  for (const MetricAnalysis& metric : analysis.metrics) {
    if (metric.higher_is_better) json["higher_is_better"].push_back(metric.name);
    for (size_t g = 0; g < metric.spreads.size(); ++g) {
      if (const std::optional<Spread>& spread = metric.spreads[g]) {
        json["groups"][g]["metrics"][metric.name] = {{"runs", spread->by_seed.size()},
                                                     {"median", Number(spread->summary.median)},
                                                     {"p20", Number(spread->summary.p20)},
                                                     {"p80", Number(spread->summary.p80)},
                                                     {"iqm", EstimateJson(spread->iqm)}};
      }
    }
    for (const Comparison& c : metric.comparisons) {
      json["comparisons"].push_back(
          {{"metric", metric.name},
           {"setting", SettingOf(plan, analysis.groups[c.group].levels)},
           {"baseline", SettingOf(plan, analysis.groups[c.baseline].levels)},
           {"pairs", c.pairs},
           {"lower", c.lower},
           {"higher", c.higher},
           {"difference", EstimateJson(c.difference)}});
    }
    for (const Scaling& s : metric.scalings) {
      json["scalings"].push_back({{"metric", metric.name},
                                  {"setting", SettingOf(plan, s.levels)},
                                  {"exponent", EstimateJson(s.exponent)},
                                  {"target", Number(metric.target)},
                                  {"needed", EstimateJson(s.needed)}});
    }
  }
  return json;
}

}  // namespace myna
