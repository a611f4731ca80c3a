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

}  // namespace

Json Summarized(std::vector<double> scores) {
  if (scores.empty()) return nullptr;
  const Summary summary = Summarize(std::move(scores));
  return ToJson(Figures{{"median", summary.median},
                        {"mean", summary.mean},
                        {"p20", summary.p20},
                        {"p80", summary.p80}});
}

bool HasSpread(const Policy& policy) {
  return policy.spaces().action.discrete ||
         std::ranges::any_of(policy.deviations(), [](float deviation) { return deviation > 0; });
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
  // A result always says how good the expert is.
  AddFitting({"return"});
  if (system.usual_metrics().empty()) AddFitting({"goal_error"});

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
      Config config = Config::Named(name);
      const Description plugin = context_.registry->Describe(Metric::kKind, name);
      // So that no default figure depends on the user's units.
      if (std::ranges::count(plugin.schema.options(), "scaled", &Option::name) > 0)
        config.Set("scaled", true);
      auto metric = MakeMetric(config);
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

Scores Evaluation::ScoreLoops(const Policy& policy, const Certificate* certificate,
                              const ProgressReport& progress) const {
  Scores scores{.episodes = context_.system != nullptr
                                ? options_.episodes
                                : context_.demonstrations->outline().held_out};
  const auto count =
      static_cast<double>(std::ranges::count_if(metrics_, std::not_fn(ScoresEpisodes)));
  double done = 0;
  for (const auto& any : metrics_) {
    const auto* metric = dynamic_cast<const LoopMetric*>(any.get());
    if (metric == nullptr) continue;
    const auto measure = [&](const Driver& driver, double from, double to) {
      const auto report = [&](double share) {
        progress((done + std::lerp(from, to, share)) / count);
      };
      return ToJson(metric->Measure({.driver = driver,
                                     .episodes = episodes(),
                                     .certificate = certificate,
                                     .progress = report}));
    };
    constexpr double kPolicysShare = 0.8;
    scores.learner[NameOf(*metric)] =
        measure({.policy = &policy, .sample = options_.sample}, 0, kPolicysShare);
    if (context_.expert != nullptr && !metric->compares() &&
        !expert_loops_.contains(NameOf(*metric)))
      expert_loops_[NameOf(*metric)] = measure({.expert = context_.expert}, kPolicysShare, 1);
    progress(++done / count);
  }
  scores.expert = expert_loops_;
  return scores;
}

Scores Evaluation::Score(const Policy& policy, const Certificate* certificate,
                         const ProgressReport& progress) const {
  const double split = context_.system == nullptr                      ? 1
                       : std::ranges::all_of(metrics_, ScoresEpisodes) ? 0
                                                                       : 0.5;
  const Scores loops =
      ScoreLoops(policy, certificate, [&](double done) { progress(split * done); });
  Scores scores = context_.system == nullptr
                      ? loops
                      : ScoreEpisodes({.policy = &policy, .sample = options_.sample}, episodes(),
                                      [&](double done) { progress(std::lerp(split, 1.0, done)); });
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
  const RandomPolicy chance(*context_.spaces, UsualActions(few).view());
  return ScoreEpisodes({.policy = &chance, .sample = true}, few, Unreported);
}

// The expert's, or else the demonstrations'.
Table<> Evaluation::UsualActions(const Episodes& episodes) const {
  Table<> actions(0, context_.spaces->action.size());
  const auto add = [&](const std::vector<Trajectory>& played) {
    for (const Trajectory& episode : played) {
      for (Eigen::Index t = 0; t < episode.actions.rows(); ++t) actions.Append(episode.actions[t]);
    }
  };
  if (context_.expert != nullptr) {
    for (const Episodes& block : Blocks(*context_.system, episodes)) add(References(block));
  } else if (context_.demonstrations != nullptr && context_.demonstrations->outline().actions) {
    add(context_.demonstrations->episodes());
  }
  return actions;
}

std::vector<Trajectory> Evaluation::References(const Episodes& block) const {
  if (context_.expert == nullptr) return {};
  const auto play = [&] { return Rollout(*context_.system, {.expert = context_.expert}, block); };
  if (block.first > 0) return play();
  if (std::ssize(first_references_) < block.count) first_references_ = play();
  return {first_references_.begin(), first_references_.begin() + block.count};
}

Scores Evaluation::ScoreEpisodes(const Driver& driver, const Episodes& episodes,
                                 const ProgressReport& progress) const {
  const System& system = *context_.system;
  const Tallier tallier(context_);
  Scores scores{.episodes = episodes.count, .has_limits = tallier.has_limits()};
  std::vector<std::vector<double>> of_learner(metrics_.size());
  std::vector<std::vector<double>> of_expert(metrics_.size());
  Driver labelled = driver;
  if (std::ranges::any_of(metrics_, NeedsLabels)) labelled.expert = context_.expert;
  for (const Episodes& block : Blocks(system, episodes)) {
    const auto rollouts = Rollout(system, labelled, block);
    const auto references = References(block);
    tallier.Add(rollouts, references, comparable_steps_, scores.own);
    tallier.Add(references, references, comparable_steps_, scores.experts);
    progress(static_cast<double>(block.first + block.count) / episodes.count);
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
