#include "apps/runner/evaluation.h"

#include <algorithm>
#include <cmath>

#include "apps/runner/random_policy.h"
#include "apps/runner/statistics.h"
#include "core/demonstrations.h"
#include "core/formatted.h"
#include "core/memory.h"
#include "core/registry.h"
#include "core/rollout.h"

namespace myna {
namespace {

double ScoreEpisode(const EpisodeMetric& metric, const Trajectory& rollout,
                    const Trajectory& reference) {
  if (rollout.diverged() || reference.diverged()) return metric.worst();
  const double score = metric.Score(rollout, reference);
  return std::isnan(score) ? metric.worst() : score;
}

std::vector<std::string> DefaultMetrics(const Context& context) {
  if (context.system == nullptr) return {"held_out_error"};
  const System& system = *context.system;
  std::vector<std::string> names = system.usual_metrics();
  if (!names.empty()) return names;
  if (system.rewarded()) names.emplace_back("return");
  names.insert(names.end(), {"final_deviation", "goal_error", "imitation_loss", "discrepancy"});
  return names;
}

bool ScoresEpisodes(const std::unique_ptr<Metric>& metric) {
  return dynamic_cast<const EpisodeMetric*>(metric.get()) != nullptr;
}
bool NeedsLabels(const std::unique_ptr<Metric>& metric) {
  return ScoresEpisodes(metric) && metric->compares();
}

int CountDiverged(const std::vector<Trajectory>& trajectories) {
  return static_cast<int>(std::ranges::count_if(trajectories, &Trajectory::diverged));
}

bool BlewUp(const Trajectory& episode) {
  constexpr double kGrowth = 1000;
  const auto size = [&](int row) { return episode.observations[row].cwiseAbs().maxCoeff(); };
  return episode.diverged() || size(episode.steps()) > kGrowth * std::max<double>(size(0), 1);
}

}  // namespace

Json Summarized(std::vector<double> scores) {
  if (scores.empty()) return nullptr;
  const Summary summary = Summarize(std::move(scores));
  return ToJson(Figures{{"median", summary.median},
                        {"mean", summary.mean},
                        {"p20", summary.p20},
                        {"p80", summary.p80}});
}

std::string NameOf(const Component& component) {
  return OptionType<std::string>::Read(*component.config().Find("name"));
}

void EvaluationOptions::Declare(Schema& schema) {
  schema.Add("episodes", episodes, "Test episodes.").AtLeast(1);
  schema.Add("every", every, "Also evaluate after each this many rounds, into the log. 0 is never.")
      .AtLeast(0);
  schema.Add("sample", sample,
             "Draw the policy's actions in test episodes, and do not take the most likely.");
  schema.Add("metrics", metrics, "By default, those of the usual metrics that fit the experiment.");
}

Evaluation::Evaluation(const Config& config, const Context& context) : context_(context) {
  context_.label = "Evaluation";
  Schema schema;
  options_.Declare(schema);
  schema.Read(config, "[evaluation]");
  for (const Config& given : options_.metrics.value_or(Config::List{})) {
    auto metric = MakeMetric(given);
    if (Has(*metric)) throw given.Error(Formatted("names {} a second time.", metric->label()));
    metrics_.push_back(std::move(metric));
  }
  if (!options_.metrics) AddFitting(DefaultMetrics(context));
  options_.metrics.emplace();
  for (const auto& metric : metrics_) options_.metrics->push_back(metric->config());
  asked_ = metrics_.size();
  if (context.system == nullptr) return;
  const System& system = *context.system;
  AddFitting({"return", "goal_error"});  // A result always says how good the expert is.

  RequireMemory(3 * BlockBytes(system),
                Formatted("Episodes with a horizon of {}", system.horizon()));
  RequireMemory(4.0 * sizeof(double) * static_cast<double>(metrics_.size()) * options_.episodes,
                Formatted("evaluation.episodes = {}", options_.episodes));
}

std::unique_ptr<Metric> Evaluation::MakeMetric(const Config& config) const {
  auto metric = context_.registry->Make<Metric>(config, context_);
  Context asker = context_;
  asker.label = metric->label();
  if (ScoresEpisodes(metric)) asker.RequireSystem();
  if (NeedsLabels(metric)) asker.RequireExpert();
  return metric;
}

void Evaluation::AddFitting(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    try {
      auto metric = MakeMetric(Config::Named(name));
      if (!Has(*metric)) metrics_.push_back(std::move(metric));
    } catch (const MismatchError&) {  // NOLINT(bugprone-empty-catch): nobody asked for it.
    }
  }
}

bool Evaluation::Has(const Metric& metric) const {
  return std::ranges::any_of(metrics_,
                             [&](const auto& other) { return other->label() == metric.label(); });
}

Config Evaluation::config() const {
  EvaluationOptions options = options_;
  Schema schema;
  options.Declare(schema);
  return schema.Write();
}

Episodes Evaluation::episodes() const {
  return {.stream = Random(context_.seed, "test"), .count = options_.episodes};
}

Scores Evaluation::ScoreLoops(const Policy& policy, const Certificate* certificate) const {
  Scores scores{.episodes = context_.system != nullptr
                                ? options_.episodes
                                : context_.demonstrations->outline().held_out};
  for (const auto& any : metrics_) {
    const auto* metric = dynamic_cast<const LoopMetric*>(any.get());
    if (metric == nullptr) continue;
    const auto measure = [&](const Driver& driver) {
      return ToJson(
          metric->Measure({.driver = driver, .episodes = episodes(), .certificate = certificate}));
    };
    scores.learner[NameOf(*metric)] = measure({.policy = &policy, .sample = options_.sample});
    if (context_.expert != nullptr && !metric->compares() &&
        !expert_loops_.contains(NameOf(*metric)))
      expert_loops_[NameOf(*metric)] = measure({.expert = context_.expert});
  }
  scores.expert = expert_loops_;
  return scores;
}

Scores Evaluation::Score(const Policy& policy, const Certificate* certificate) const {
  Scores loops = ScoreLoops(policy, certificate);
  Scores scores = context_.system != nullptr ? ScoreEpisodes(policy, episodes()) : loops;
  for (const auto& metric : metrics_) {
    if (metric->higher_is_better()) scores.higher_is_better.push_back(NameOf(*metric));
  }
  scores.learner.update(loops.learner);
  scores.expert.update(loops.expert);
  return scores;
}

Scores Evaluation::ScoreChance() const {
  constexpr int kEpisodes = 32;
  Episodes few = episodes();
  few.count = std::min(few.count, kEpisodes);
  return ScoreEpisodes(RandomPolicy(*context_.spaces), few);
}

std::vector<Trajectory> Evaluation::References(const Episodes& block) const {
  if (context_.expert == nullptr) return {};
  const auto play = [&] { return Rollout(*context_.system, {.expert = context_.expert}, block); };
  if (block.first > 0) return play();
  if (std::ssize(first_references_) < block.count) first_references_ = play();
  return {first_references_.begin(), first_references_.begin() + block.count};
}

Scores Evaluation::ScoreEpisodes(const Policy& policy, const Episodes& episodes) const {
  const System& system = *context_.system;
  const Expert* expert = context_.expert;
  Scores scores{.episodes = episodes.count};
  std::vector<std::vector<double>> of_learner(metrics_.size());
  std::vector<std::vector<double>> of_expert(metrics_.size());
  const Driver driver{.policy = &policy,
                      .expert = std::ranges::any_of(metrics_, NeedsLabels) ? expert : nullptr,
                      .sample = options_.sample};

  for (const Episodes& block : Blocks(system, episodes)) {
    const auto rollouts = Rollout(system, driver, block);
    const auto references = References(block);
    scores.diverged += CountDiverged(rollouts);
    scores.blew_up = scores.blew_up || std::ranges::any_of(rollouts, BlewUp);
    scores.expert_diverged += CountDiverged(references);
    for (size_t m = 0; m < metrics_.size(); ++m) {
      const auto* metric = dynamic_cast<const EpisodeMetric*>(metrics_[m].get());
      if (metric == nullptr) continue;
      for (size_t i = 0; i < rollouts.size(); ++i) {
        of_learner[m].push_back(
            ScoreEpisode(*metric, rollouts[i], metric->compares() ? references[i] : rollouts[i]));
      }
      if (metric->compares()) continue;
      for (const Trajectory& own : references)
        of_expert[m].push_back(ScoreEpisode(*metric, own, own));
    }
  }

  for (size_t m = 0; m < metrics_.size(); ++m) {
    const std::string name = NameOf(*metrics_[m]);
    if (m < asked_ && ScoresEpisodes(metrics_[m]))
      scores.learner[name] = Summarized(std::move(of_learner[m]));
    if (!of_expert[m].empty()) scores.expert[name] = Summarized(std::move(of_expert[m]));
  }
  return scores;
}

}  // namespace myna
