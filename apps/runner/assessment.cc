#include "apps/runner/assessment.h"

#include <algorithm>
#include <cmath>

#include "apps/runner/result.h"
#include "apps/runner/verdict.h"
#include "core/known_goal.h"
#include "core/registry.h"
#include "core/settable_state.h"
#include "core/simple_system.h"

namespace myna {
namespace {

// Returns the findings of spectral_radius, or null where there is no place that ought to be stable.
Json LocalStability(const Task& task, const Policy& policy) {
  constexpr int kMostStates = 256;
  const System& system = *task.system();
  if (dynamic_cast<const SettableState*>(&system) == nullptr || system.spaces().action.discrete ||
      system.state_size() > kMostStates ||
      (task.expert() == nullptr && dynamic_cast<const KnownGoal*>(&system) == nullptr &&
       dynamic_cast<const SimpleSystem*>(&system) == nullptr))
    return nullptr;
  const auto metric =
      task.context().registry->Make<Metric>(Config::Named("spectral_radius"), task.context());
  return ToJson(dynamic_cast<const LoopMetric&>(*metric).Measure(
      {.driver = {.policy = &policy}, .episodes = task.evaluation().episodes()}));
}

// Sets the policy beside episodes from files, over the steps that both have.
void CompareWithFiles(const Task& task, const Scores& scores, const Scores& chance, Json& result,
                      Comparison& comparison) {
  const std::vector<double> returns = task.DemonstratedReturns();
  if (returns.empty()) return;
  result["demonstration_metrics"]["return"] = Summarized(returns);
  if (task.expert() != nullptr || task.system() == nullptr || comparison.metric != "return") return;
  comparison.whose = "the demonstrations'";
  comparison.reference_tally = task.DemonstratedTally();
  comparison.reference = View(returns).mean();
  const auto count = static_cast<double>(returns.size());
  comparison.doubt = (View(returns).array() - comparison.reference).matrix().norm() / count;
  const int steps = task.evaluation().comparable_steps();
  if (steps == task.system()->horizon()) return;
  comparison.steps = steps;
  if (scores.own.diverged == 0) comparison.own = scores.own.early_rewards / scores.episodes;
  comparison.random = chance.own.early_rewards / chance.episodes;
}

}  // namespace

Json Assess(const Task& task, const Policy& policy, const Certificate* certificate,
            std::vector<std::string> warnings, const ProgressReport& progress) {
  const Evaluation& evaluation = task.evaluation();
  const Scores scores =
      evaluation.Score(policy, certificate, [&](double done) { progress(0.95 * done); });
  Json result = Result(scores);
  Scores chance;
  if (task.system() != nullptr) {
    chance = evaluation.ScoreChance();
    result["random_metrics"] = chance.learner;
    if (const Json local = LocalStability(task, policy); local.contains("unstable")) {
      result["spectral_radius"] = local.at("value");
      result["locally_unstable"] = local.at("unstable");
    }
  }
  Comparison comparison = Compare(result);
  comparison.reference_beside_random =
      Headline(chance.expert.value(comparison.metric, Json()), ChiefStatistic(comparison.metric));
  comparison.own_tally = scores.own;
  comparison.reference_tally = scores.experts;
  CompareWithFiles(task, scores, chance, result, comparison);
  // On a scale that starts at a blow-up, almost any policy would score 1.
  comparison.random_blew_up = chance.own.blew_up;
  const double score = comparison.steps > 0 ? comparison.Score() : NormalizedScore(result);
  result["score"] =
      chance.own.blew_up || !comparison.ReferenceBeatsRandom() ? Json() : Number(score);

  std::ranges::copy(task.warnings(), std::back_inserter(warnings));
  for (const Json& warning : result.at("warnings")) warnings.push_back(warning);
  if (evaluation.options().sample && !HasSpread(policy))
    warnings.emplace_back(
        "evaluation.sample changed nothing, since the policy has no spread of actions.");
  const Verdict verdict = Judge(result, comparison);
  std::ranges::copy(verdict.faults, std::back_inserter(warnings));
  result["warnings"] = warnings;
  result["verdict"] = verdict.sentence;
  progress(1);
  return result;
}

}  // namespace myna
