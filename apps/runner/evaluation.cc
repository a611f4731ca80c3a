#include "apps/runner/evaluation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>

#include "core/memory.h"
#include "core/registry.h"
#include "core/rollout.h"

namespace myna {
namespace {

constexpr std::array kUsualMetrics{"final_deviation", "goal_error", "imitation_loss",
                                   "discrepancy"};

double ScoreEpisode(const Metric& metric, const Trajectory& rollout, const Trajectory& reference) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (rollout.diverged() || reference.diverged()) return kInfinity;
  const double score = metric.Score(rollout, reference);
  return std::isnan(score) ? kInfinity : score;
}

int CountDiverged(const std::vector<Trajectory>& trajectories) {
  return static_cast<int>(std::ranges::count_if(trajectories, &Trajectory::diverged));
}

}  // namespace

std::string NameOf(const Component& component) {
  return OptionType<std::string>::Read(*component.config().Find("name"));
}

void EvaluationOptions::Declare(Schema& schema) {
  schema.Add("episodes", episodes, "Test episodes.").AtLeast(1);
  schema.Add("every", every, "Also evaluate after each this many rounds, into the log. 0 is never.")
      .AtLeast(0);
  schema.Add("metrics", metrics, "By default, those of the usual metrics that fit the experiment.");
}

Evaluation::Evaluation(const Config& config, const Context& context) : context_(context) {
  context_.label = "Evaluation";
  const System& system = context_.RequireSystem();
  Schema schema;
  options_.Declare(schema);
  schema.Read(config, "[evaluation]");
  if (options_.metrics) {
    for (const Config& metric : *options_.metrics) AddMetric(metric);
  } else {
    for (const char* name : kUsualMetrics) {
      try {
        AddMetric(Config::Named(name));
      } catch (const MismatchError&) {  // NOLINT(bugprone-empty-catch): nobody asked for it.
      }
    }
  }
  options_.metrics.emplace();
  for (const auto& metric : metrics_) options_.metrics->push_back(metric->config());

  RequireMemory(2 * BlockBytes(system),
                std::format("Episodes with a horizon of {}", system.horizon()));
  RequireMemory(4.0 * sizeof(double) * static_cast<double>(metrics_.size()) * options_.episodes,
                std::format("evaluation.episodes = {}", options_.episodes));
}

void Evaluation::AddMetric(const Config& config) {
  auto metric = context_.registry->Make<Metric>(config, context_);
  if (metric->compares()) {
    Context asker = context_;
    asker.label = metric->label();
    asker.RequireExpert();
  }
  const auto same = [&](const auto& other) { return other->label() == metric->label(); };
  if (std::ranges::any_of(metrics_, same)) {
    throw config.Error(std::format("names {} a second time.", metric->label()));
  }
  metrics_.push_back(std::move(metric));
}

Config Evaluation::config() const {
  EvaluationOptions options = options_;
  Schema schema;
  options.Declare(schema);
  return schema.Write();
}

Scores Evaluation::Score(const Policy& policy) const {
  const System& system = *context_.system;
  const Expert* expert = context_.expert;
  Scores scores{.learner = {}, .expert = {}, .episodes = options_.episodes};
  std::vector<std::vector<double>> of_learner(metrics_.size());
  std::vector<std::vector<double>> of_expert(metrics_.size());

  for (const Episodes& block :
       Blocks(system, {.stream = Random(context_.seed, "test"), .count = options_.episodes})) {
    const auto rollouts = Rollout(system, {.policy = &policy, .expert = expert}, block);
    const auto references =
        expert != nullptr ? Rollout(system, {.expert = expert}, block) : std::vector<Trajectory>();
    scores.diverged += CountDiverged(rollouts);
    scores.expert_diverged += CountDiverged(references);
    for (size_t m = 0; m < metrics_.size(); ++m) {
      const Metric& metric = *metrics_[m];
      for (size_t i = 0; i < rollouts.size(); ++i) {
        of_learner[m].push_back(
            ScoreEpisode(metric, rollouts[i], metric.compares() ? references[i] : rollouts[i]));
      }
      if (metric.compares()) continue;
      for (const Trajectory& own : references)
        of_expert[m].push_back(ScoreEpisode(metric, own, own));
    }
  }

  for (size_t m = 0; m < metrics_.size(); ++m) {
    const std::string name = NameOf(*metrics_[m]);
    scores.learner.emplace_back(name, Summarize(std::move(of_learner[m])));
    if (!of_expert[m].empty()) scores.expert.emplace_back(name, Summarize(std::move(of_expert[m])));
  }
  return scores;
}

}  // namespace myna
