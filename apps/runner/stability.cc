#include "apps/runner/stability.h"

#include <cmath>
#include <utility>

#include "apps/runner/trial.h"

namespace myna {
namespace {

Config Take(Config& table, std::string_view key) {
  const Config* found = table.Find(key);
  Config value = found != nullptr ? *found : Config();
  table.Erase(key);
  return value;
}

Scores Measure(const Trial& trial, Config::List metrics) {
  const Task& task = *trial.task;
  Config options = task.evaluation().config();
  options.Set("metrics", std::move(metrics));
  return Evaluation(options, task.context()).ScoreLoops(*trial.policy, trial.certificate.get());
}

Json Findings(const Scores& scores) {
  const Json& learner = scores.learner;
  Json findings = {{"falsified", learner.at("counterexample").at("falsified")}};
  if (learner.contains("spectral_radius"))
    findings["spectral_radius"] = learner.at("spectral_radius").at("value");
  findings["learner"] = learner;
  if (!scores.expert.empty()) findings["expert"] = scores.expert;
  return findings;
}

// The run's α, E and m, if it mixed.
Config SampleComplexity(const Config& trained_with) {
  Config metric = Config::Named("sample_complexity");
  const Config* learner = trained_with.Find("learner");
  for (const char* key : {"alpha", "rounds", "trajectories"}) {
    if (learner != nullptr && learner->Find(key) != nullptr) metric.Set(key, *learner->Find(key));
  }
  return metric;
}

}  // namespace

StabilityReport AnalyzeStability(const std::filesystem::path& policy, Config changes,
                                 const Registry& registry) {
  const bool other_certificate = changes.Find("certificate") != nullptr;
  const Config given = OptionType<Config>::Read(Take(changes, "certificate"));
  const Trial trial = LoadTrial(policy, changes, registry);

  Config decrease = Config::Named("certificate_decrease");
  if (other_certificate) {
    const bool adjusts = given.Find("name") == nullptr;
    Config certificate =
        adjusts && trial.certificate ? trial.certificate->config() : Config::Named("quadratic");
    certificate.Merge(given);
    decrease.Set("certificate", certificate);
  }
  Scores scores = Measure(trial, {Config::Named("counterexample"), Config::Named("spectral_radius"),
                                  Config::Named("incremental_gain"), decrease});
  // The bounds and the theorems assume real actions, and an expert whose loop is incrementally gain
  // stable.
  if (!trial.policy->spaces().action.discrete && !scores.expert.empty() &&
      scores.expert["counterexample"]["falsified"] == false &&
      std::isfinite(NumberOf(scores.expert["incremental_gain"]["gamma"]))) {
    Config::List bounds{Config::Named("discrepancy_bound"), SampleComplexity(trial.trained_with)};
    for (Config& metric : bounds) {
      for (const char* key : {"exponent", "gamma"})
        metric.Set(key, NumberOf(scores.expert["incremental_gain"][key]));
    }
    scores.learner.update(Measure(trial, bounds).learner);
  }

  StabilityReport report{.findings = Findings(scores), .counterexample = trial.task->config()};
  report.counterexample.Erase("demonstrations");
  const Config* trained = trial.trained_with.Find("system");
  report.findings["system_changed"] =
      FirstDifference(trained != nullptr ? *trained : Config(), trial.task->system()->config())
          .has_value();
  const std::vector<double> start = report.findings["learner"]["counterexample"]["start"];
  report.counterexample.Set("start", OptionType<std::vector<double>>::Write(start));
  return report;
}

Json Replay(const std::filesystem::path& policy, Config counterexample, const Config& changes,
            const Registry& registry) {
  if (counterexample.Find("start") == nullptr)
    throw counterexample.Error("this is not a counterexample: it has no start.");
  Config metric = Config::Named("counterexample");
  metric.Set("start", Take(counterexample, "start"));
  counterexample.Merge(changes);
  return Findings(Measure(LoadTrial(policy, counterexample, registry), {metric}));
}

}  // namespace myna
