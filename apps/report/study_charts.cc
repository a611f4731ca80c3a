#include "apps/report/study_charts.h"

#include <algorithm>
#include <map>

#include "apps/report/curves.h"
#include "core/formatted.h"

namespace myna {
namespace {

constexpr const char* kBands =
    "Lines are medians across seeds, and bands run from the 20th to the 80th percentile.";

// A line's name, and its groups.
using Trace = std::pair<std::string, std::vector<int>>;
// A chart's lines, by the levels that they share.
using Facets = std::map<std::vector<int>, std::vector<Trace>>;

// Apart from the dimension `along`, one gives a chart its lines, and the rest give charts.
Facets FacetsOf(const Analysis& analysis, int along, Section& section) {
  constexpr size_t kMostCharts = 6;
  constexpr size_t kMostLines = 8;
  const std::vector<Dimension>& dimensions = analysis.plan.dimensions;
  int across = analysis.compared != along ? analysis.compared : -1;
  for (int d = 0; across < 0 && d < std::ssize(dimensions); ++d)
    across = d != along && dimensions[d].labels.size() > 1 ? d : -1;

  Facets facets;
  size_t left_out = 0;
  for (int g = 0; g < std::ssize(analysis.groups); ++g) {
    std::vector<int> shared = analysis.groups[g].levels;
    std::vector<int> own(shared.size(), -1);
    if (along >= 0) shared[along] = -1;
    if (across >= 0) std::swap(own[across], shared[across]);
    const size_t line = across >= 0 ? own[across] : 0;
    if (line >= kMostLines || (facets.size() == kMostCharts && !facets.contains(shared))) {
      ++left_out;
      continue;
    }
    std::vector<Trace>& series = facets[shared];
    series.resize(std::max(series.size(), line + 1));
    series[line].first = analysis.plan.Describe(own);
    series[line].second.push_back(g);
  }
  if (left_out > 0)
    section.paragraphs.push_back(
        Formatted("{} of the {} settings are not drawn. The tables have them.", left_out,
                  analysis.groups.size()));
  return facets;
}

std::string Title(const Plan& plan, const std::string& what, const std::vector<int>& levels) {
  const std::string setting = plan.Describe(levels);
  return setting.empty() ? what : Formatted("{}: {}", what, setting);
}

}  // namespace

Section MetricSection(const Analysis& analysis) {
  const std::vector<Dimension>& dimensions = analysis.plan.dimensions;
  int along = analysis.budget;
  for (int d = static_cast<int>(dimensions.size()) - 1; along < 0 && d >= 0; --d)
    along = dimensions[d].numbers.size() > 1 ? d : -1;
  if (along < 0) along = analysis.compared;
  Section section{.title = analysis.budget >= 0 ? "Sample complexity" : "Along the axes"};
  if (along < 0) return section;

  const Dimension& axis = dimensions[along];
  const bool numbers = !axis.numbers.empty();
  const bool log_x = numbers && std::ranges::min(axis.numbers) > 0 &&
                     (along == analysis.budget ||
                      std::ranges::max(axis.numbers) > 20 * std::ranges::min(axis.numbers));
  const Facets facets = FacetsOf(analysis, along, section);
  for (const MetricAnalysis& metric : analysis.metrics) {
    for (const auto& [levels, series] : facets) {
      Chart chart{.title = Title(analysis.plan, metric.name, levels),
                  .x_title = axis.name,
                  .y_title = metric.name,
                  .logarithmic = metric.name != "score",
                  .log_x = log_x};
      if (!numbers) chart.categories = axis.labels;
      for (auto [name, groups] : series) {
        const auto x = [&](int g) {
          return numbers ? axis.numbers[analysis.groups[g].levels[along]]
                         : analysis.groups[g].levels[along];
        };
        std::ranges::sort(groups, {}, x);
        Line& line = chart.lines.emplace_back(
            Line{.name = name, .style = numbers ? Line::Style::kMarked : Line::Style::kPoints});
        for (const int g : groups) {
          if (!metric.spreads[g]) continue;
          const Summary& summary = metric.spreads[g]->summary;
          line.x.push_back(x(g));
          line.y.push_back(summary.median);
          line.low.push_back(summary.p20);
          line.high.push_back(summary.p80);
        }
      }
      section.charts.push_back(std::move(chart));
    }
  }
  if (!section.charts.empty()) section.paragraphs.insert(section.paragraphs.begin(), kBands);
  return section;
}

Section CurveSection(const Analysis& analysis, const std::filesystem::path& folder) {
  constexpr size_t kMostSeeds = 50;
  Section section{.title = "Learning curves"};
  const Facets facets = FacetsOf(analysis, -1, section);
  std::map<int, Logs> logs;
  std::vector<std::string> keys = analysis.plan.report.curves;
  for (const auto& [levels, series] : facets) {
    for (const auto& [name, groups] : series) {
      std::vector<std::filesystem::path> folders;
      for (const int k : analysis.groups[groups[0]].cells) {
        if (analysis.outcomes[k].status == Outcome::Status::kDone && folders.size() < kMostSeeds)
          folders.push_back(folder / analysis.plan.cells[k].folder);
      }
      for (const std::string& key :
           logs.try_emplace(groups[0], folders, analysis.plan.report.statistic)
               .first->second.usual_keys()) {
        if (analysis.plan.report.curves.empty() && std::ranges::count(keys, key) == 0)
          keys.push_back(key);
      }
    }
  }
  for (const std::string& key : keys) {
    bool found = false;
    for (const auto& [levels, series] : facets) {
      Chart chart{.title = Title(analysis.plan, key, levels), .x_title = "round", .y_title = key};
      for (const auto& [name, groups] : series)
        chart.lines.push_back(logs.at(groups[0]).Curve(key, name));
      if (std::ranges::all_of(chart.lines, [](const Line& line) { return line.x.empty(); }))
        continue;
      section.charts.push_back(std::move(chart));
      found = true;
    }
    if (!found) section.warnings.push_back(Formatted("No run's log has \"{}\".", key));
  }
  if (!section.charts.empty())
    section.paragraphs.insert(section.paragraphs.begin(),
                              Formatted("{} At most {} seeds are drawn on.", kBands, kMostSeeds));
  return section;
}

}  // namespace myna
