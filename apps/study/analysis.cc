#include "apps/study/analysis.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.h"

namespace myna {
namespace {

// A result's metrics come before its "score" and "diverged".
std::vector<std::string> MetricsOf(const std::vector<Outcome>& outcomes) {
  std::vector<std::string> names;
  for (const Outcome& outcome : outcomes) {
    for (const auto& [figure, value] : outcome.figures) {
      if (figure == "score" || figure == "diverged") break;
      if (const std::string name = figure.substr(0, figure.find('.'));
          std::ranges::count(names, name) == 0)
        names.push_back(name);
    }
  }
  names.emplace_back("score");
  return names;
}

std::optional<Spread> SpreadOf(const Analysis& analysis, const Group& group,
                               const std::string& metric) {
  Spread spread{};
  std::vector<double> values;
  for (const int k : group.cells) {
    const double value =
        ValueOf(analysis.outcomes[k].figures, metric, analysis.plan.report.statistic);
    if (!std::isnan(value)) values.push_back(spread.by_seed[analysis.plan.cells[k].seed] = value);
  }
  // The runs that have no score are those of the hardest systems, so the rest would flatter.
  if (values.empty() || (metric == "score" && std::ssize(values) < group.done)) return std::nullopt;
  spread.summary = Summarize(values);
  spread.iqm = Bootstrap(values, InterquartileMean);
  return spread;
}

void Compare(const Analysis& analysis, const std::map<std::vector<int>, int>& index,
             MetricAnalysis& metric) {
  for (int g = 0; g < std::ssize(analysis.groups); ++g) {
    std::vector<int> levels = analysis.groups[g].levels;
    levels[analysis.compared] = 0;
    const auto baseline = index.find(levels);
    if (baseline != index.end() && baseline->second != g && metric.spreads[g] &&
        metric.spreads[baseline->second])
      metric.comparisons.push_back({.group = g, .baseline = baseline->second});
  }
  ParallelFor(static_cast<int>(metric.comparisons.size()), [&](int c) {
    Comparison& comparison = metric.comparisons[c];
    const auto& theirs = metric.spreads[comparison.baseline]->by_seed;
    std::vector<double> differences;
    for (const auto& [seed, value] : metric.spreads[comparison.group]->by_seed) {
      if (theirs.contains(seed))
        differences.push_back(
            value == theirs.at(seed) ? 0 : value - theirs.at(seed));  // Both may be infinite.
    }
    comparison.pairs = static_cast<int>(differences.size());
    for (const double difference : differences) {
      comparison.lower += difference < 0 ? 1 : 0;
      comparison.higher += difference > 0 ? 1 : 0;
    }
    comparison.difference = Bootstrap(differences, MedianOf);
  });
}

// A seed's runs share their system and test episodes, so seeds are resampled whole, across the
// budgets.
Scaling ScalingOf(const std::vector<int>& levels, const std::map<double, const Spread*>& line,
                  double target) {
  std::vector<double> budgets;
  budgets.reserve(line.size());
  for (const auto& [budget, spread] : line) budgets.push_back(budget);
  Table<> errors(0, std::ssize(budgets));
  for (const auto& [seed, unused] : line.begin()->second->by_seed) {
    std::vector<double> row;
    for (const auto& [budget, spread] : line) {
      if (spread->by_seed.contains(seed)) row.push_back(spread->by_seed.at(seed));
    }
    if (row.size() == budgets.size()) errors.Append(View(row));
  }
  const auto medians = [&](std::span<const int> trials) {
    std::vector<double> result(budgets.size());
    std::vector<double> sample(trials.size());
    for (size_t b = 0; b < budgets.size(); ++b) {
      std::ranges::transform(trials, sample.begin(), [&](int trial) { return errors[trial][b]; });
      result[b] = MedianOf(sample);
    }
    return result;
  };
  const int seeds = static_cast<int>(errors.rows());
  Scaling scaling{.levels = levels,
                  .exponent = Bootstrap(seeds,
                                        [&](std::span<const int> trials) {
                                          return FitExponent(budgets, medians(trials));
                                        }),
                  .needed = {.value = NAN, .low = NAN, .high = NAN}};
  if (scaling.exponent.value > 0) return scaling;
  scaling.needed = Bootstrap(
      seeds,
      [&](std::span<const int> trials) { return BudgetFor(target, budgets, medians(trials)); },
      /*positive=*/true);
  return scaling;
}

void Scale(const Analysis& analysis, MetricAnalysis& metric) {
  std::map<std::vector<int>, std::map<double, const Spread*>> by_levels;
  for (size_t g = 0; g < analysis.groups.size(); ++g) {
    std::vector<int> levels = analysis.groups[g].levels;
    const double budget = analysis.plan.dimensions[analysis.budget].numbers.at(
        std::exchange(levels[analysis.budget], -1));
    if (metric.spreads[g]) by_levels[levels][budget] = &*metric.spreads[g];
  }
  std::erase_if(by_levels, [](const auto& line) { return line.second.size() < 2; });
  const std::vector lines(by_levels.begin(), by_levels.end());

  // By default, the middle of what the lines end at.
  std::vector<double> ends;
  ends.reserve(lines.size());
  for (const auto& [levels, line] : lines) ends.push_back(line.rbegin()->second->summary.median);
  if (ends.empty()) return;
  metric.target = analysis.plan.report.target.value_or(MedianOf(ends));
  metric.scalings.resize(lines.size());
  ParallelFor(static_cast<int>(lines.size()), [&](int k) {
    metric.scalings[k] = ScalingOf(lines[k].first, lines[k].second, metric.target);
  });
}

// A figure such as "expert.return.mean" has the direction of its metric.
bool HigherIsBetter(const Analysis& analysis, std::string figure) {
  if (figure.starts_with("expert.") || figure.starts_with("random."))
    figure.erase(0, figure.find('.') + 1);
  const std::string metric = figure.substr(0, figure.find('.'));
  const auto lists = [&](const auto& names) { return std::ranges::count(names, metric) > 0; };
  // The last two are for results from before metrics declared a direction.
  return lists(std::array{"score", "return", "survival"}) ||
         lists(analysis.plan.higher_is_better) ||
         std::ranges::any_of(analysis.outcomes, lists, &Outcome::higher_is_better);
}

}  // namespace

int Analysis::Count(Outcome::Status status) const {
  return static_cast<int>(std::ranges::count(outcomes, status, &Outcome::status));
}

Analysis Analyze(Plan plan, std::vector<Outcome> outcomes) {
  Analysis analysis{
      .plan = std::move(plan), .outcomes = std::move(outcomes), .groups = {}, .metrics = {}};
  const std::vector<Dimension>& dimensions = analysis.plan.dimensions;
  for (int d = static_cast<int>(dimensions.size()) - 1; d >= 0; --d) {
    if (dimensions[d].numbers.empty() && dimensions[d].labels.size() > 1) analysis.compared = d;
    if (dimensions[d].name == analysis.plan.report.budget) analysis.budget = d;
  }

  std::map<std::vector<int>, int> index;
  for (int k = 0; k < std::ssize(analysis.outcomes); ++k) {
    const std::vector<int>& levels = analysis.plan.cells[k].levels;
    const auto [entry, fresh] = index.try_emplace(levels, analysis.groups.size());
    Group& group = fresh ? analysis.groups.emplace_back(levels) : analysis.groups[entry->second];
    group.cells.push_back(k);
    group.done += analysis.outcomes[k].status == Outcome::Status::kDone ? 1 : 0;
    group.failed += analysis.outcomes[k].status == Outcome::Status::kFailed ? 1 : 0;
  }

  for (const std::string& name :
       analysis.plan.report.metrics.value_or(MetricsOf(analysis.outcomes))) {
    MetricAnalysis metric{.name = name,
                          .higher_is_better = HigherIsBetter(analysis, name),
                          .spreads = std::vector<std::optional<Spread>>(analysis.groups.size()),
                          .comparisons = {},
                          .scalings = {}};
    ParallelFor(static_cast<int>(analysis.groups.size()),
                [&](int g) { metric.spreads[g] = SpreadOf(analysis, analysis.groups[g], name); });
    if (std::ranges::none_of(metric.spreads, &std::optional<Spread>::has_value)) continue;
    if (analysis.compared >= 0) Compare(analysis, index, metric);
    if (analysis.budget >= 0 && !metric.higher_is_better) Scale(analysis, metric);
    analysis.metrics.push_back(std::move(metric));
  }
  return analysis;
}

}  // namespace myna
