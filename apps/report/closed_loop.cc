#include "apps/report/closed_loop.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "apps/runner/paper_text.h"
#include "apps/runner/stability.h"
#include "apps/runner/stability_text.h"
#include "apps/runner/trial.h"
#include "core/formatted.h"
#include "core/settable_state.h"

namespace myna {
namespace {

constexpr int kEpisodes = 21;
constexpr int kMostCharts = 4;
constexpr double kParted = 0.1;

Line Over(std::string name, const auto& values, Line::Style style) {
  constexpr int kMostPoints = 2000;
  Line line{.name = std::move(name), .style = style};
  for (Eigen::Index t = 0; t < values.size(); t += 1 + (values.size() / kMostPoints)) {
    line.x.push_back(static_cast<double>(t));
    line.y.push_back(values[t]);
  }
  return line;
}

std::string ColumnName(const Trial& trial, const char* key, const Space& space, int j) {
  const std::vector<std::string> names = ColumnNames(trial.trained_with, key, space);
  return names.empty() ? Formatted("{}[{}]", key, j) : names[j];
}

// Each step's difference in each observation, over the spread of that in the expert's episodes.
Table<> Gaps(const Trajectory& own, const Trajectory& expert, const Eigen::RowVectorXd& spread) {
  const Eigen::Index rows = std::min(own.observations.rows(), expert.observations.rows());
  return Table<>((own.observations.view().topRows(rows) - expert.observations.view().topRows(rows))
                     .array()
                     .abs()
                     .rowwise() /
                 spread.array());
}

Eigen::RowVectorXd SpreadOf(const std::vector<Trajectory>& episodes) {
  Table<> all(0, episodes[0].observations.columns());
  for (const Trajectory& episode : episodes) {
    for (int t = 0; t <= episode.steps(); ++t) all.Append(episode.observations[t]);
  }
  return ((all.view().rowwise() - all.view().colwise().mean().eval()).colwise().norm() /
          std::sqrt(all.rows()))
             .array() +
         1e-12;
}

void DrawRollouts(const Trial& trial, Section& section) {
  const System& system = *trial.task->system();
  Episodes episodes = trial.task->evaluation().episodes();
  episodes.count = kEpisodes;
  const auto own = Rollout(system, {.policy = trial.policy.get()}, episodes);
  std::vector<int> columns(system.spaces().observation.size());
  std::iota(columns.begin(), columns.end(), 0);
  const auto chart = [&](int j, size_t e) {
    return Chart{.title = ColumnName(trial, "observations", system.spaces().observation, j),
                 .x_title = "step",
                 .y_title = "",
                 .lines = {Over("policy", own[e].observations.view().col(j), Line::Style::kPlain)},
                 .logarithmic = false};
  };
  if (trial.task->expert() == nullptr) {
    section.paragraphs.emplace_back(
        "The policy's first test episode. There is no expert to run beside it.");
    for (int j = 0; j < std::min<int>(columns.size(), kMostCharts); ++j)
      section.charts.push_back(chart(j, 0));
    return;
  }

  const auto theirs = Rollout(system, {.expert = trial.task->expert()}, episodes);
  const Eigen::RowVectorXd spread = SpreadOf(theirs);
  std::vector<std::pair<double, size_t>> order;
  order.reserve(own.size());
  for (size_t e = 0; e < own.size(); ++e)
    order.emplace_back(
        own[e].diverged() ? INFINITY : Gaps(own[e], theirs[e], spread).view().maxCoeff(), e);
  std::ranges::sort(order);
  const size_t typical = order[order.size() / 2].second;
  const Table<> gaps = Gaps(own[typical], theirs[typical], spread);
  const Eigen::VectorXd widest = gaps.view().rowwise().maxCoeff();
  const Eigen::Index parting =
      std::ranges::find_if(widest, [](double gap) { return gap > kParted; }) - widest.begin();
  section.paragraphs.push_back(Formatted(
      "Policy and expert start alike and meet the same disturbances. They part where an "
      "observation differs by a tenth of its spread, as they do in {} of {} test episodes. The "
      "charts show the middle one by that difference, in which they {}, and the observations that "
      "differ most.",
      std::ranges::count_if(order, [](const auto& entry) { return entry.first > kParted; }),
      order.size(),
      parting < widest.size() ? Formatted("part at step {}", parting) : "never part"));

  std::ranges::stable_sort(columns, std::greater(),
                           [&](int j) { return gaps.view().col(j).maxCoeff(); });
  columns.resize(std::min<size_t>(columns.size(), kMostCharts - 1));
  for (const int j : columns) {
    std::vector<Line>& lines = section.charts.emplace_back(chart(j, typical)).lines;
    lines.push_back(
        Over("expert", theirs[typical].observations.view().col(j), Line::Style::kDashed));
    if (parting < widest.size())
      lines.push_back({.name = "where they part",
                       .x = {static_cast<double>(parting)},
                       .y = {own[typical].observations[parting][j]},
                       .style = Line::Style::kPoints});
  }
  const size_t worst = order.back().second;
  section.charts.push_back(
      {.title = "Distance from the expert",
       .x_title = "step",
       .y_title = "largest difference, in spreads",
       .lines = {Over("middle episode", widest, Line::Style::kPlain),
                 Over("worst episode",
                      Gaps(own[worst], theirs[worst], spread).view().rowwise().maxCoeff().eval(),
                      Line::Style::kPlain)},
       .logarithmic = false});
}

void DrawPredictions(const Trial& trial, Section& section) {
  const std::vector<Trajectory>& held_out = trial.task->context().demonstrations->held_out();
  if (held_out.empty()) return;
  const Trajectory& shown = held_out[0];
  Table<> actions = shown.actions;
  trial.policy->Act(shown.observations.view().topRows(shown.steps()), actions.span());
  section.paragraphs.emplace_back(
      "With no system, the policy is given the observations of a held-out demonstration. Its "
      "errors do not feed back, as they would in use.");
  for (int j = 0; j < std::min<int>(actions.columns(), kMostCharts); ++j) {
    section.charts.push_back(
        {.title = ColumnName(trial, "actions", trial.policy->spaces().action, j),
         .x_title = "step",
         .y_title = "",
         .lines = {Over("policy", actions.view().col(j), Line::Style::kPlain),
                   Over("demonstration", shown.actions.view().col(j), Line::Style::kDashed)},
         .logarithmic = false});
  }
}

}  // namespace

Section TrajectorySection(const std::filesystem::path& run, const Config& changes,
                          const Registry& registry) {
  Section section{.title = "Trajectories"};
  try {
    const Trial trial = LoadTrial(run, changes, registry);
    if (trial.task->system() != nullptr) {
      DrawRollouts(trial, section);
    } else {
      DrawPredictions(trial, section);
    }
  } catch (const InputError& error) {
    section.warnings.push_back(Formatted("The policy cannot be run here. {}", error.what()));
  }
  return section;
}

Section StabilitySection(const std::filesystem::path& run, const Config& changes,
                         std::optional<bool> wanted, const Registry& registry) {
  Section section{.title = "Stability"};
  try {
    if (!wanted) {
      const Trial trial = LoadTrial(run, changes, registry);
      const System* system = trial.task->system();
      wanted =
          dynamic_cast<const SettableState*>(system) != nullptr && system->usual_metrics().empty();
    }
    if (!*wanted) return section;
    const StabilityAnalysis analysis(run, changes, registry);
    Json findings = analysis.Search();
    section.preformatted = FormatStability(findings);
    if (analysis.paper_applies()) {
      analysis.AddPaper(findings);
      section.preformatted += FormatPaper(findings);
    }
    if (findings.at("falsified") == true)
      section.warnings.emplace_back(
          "A start was found from which the loop does not settle at its goal.");
  } catch (const InputError& error) {
    section.paragraphs.push_back(Formatted("It cannot be analysed here. {}", error.what()));
  }
  return section;
}

}  // namespace myna
