#include "apps/runner/stability.h"

#include <cmath>
#include <utility>

#include "apps/runner/identity.h"
#include "core/control_affine.h"
#include "core/formatted.h"
#include "core/settable_state.h"
#include "core/simple_system.h"

namespace myna {
namespace {

Config Take(Config& table, std::string_view key) {
  const Config* found = table.Find(key);
  Config value = found != nullptr ? *found : Config();
  table.Erase(key);
  return value;
}

Scores Measure(const Trial& trial, Config::List metrics, const ProgressReport& progress) {
  const Task& task = *trial.task;
  Config options = task.evaluation().config();
  options.Set("metrics", std::move(metrics));
  return Evaluation(options, task.context())
      .ScoreLoops(*trial.policy, trial.certificate.get(), progress);
}

const Config* LearnerOption(const Trial& trial, std::string_view key) {
  const Config* learner = trial.trained_with.Find("learner");
  return learner != nullptr ? learner->Find(key) : nullptr;
}

// Returns the observation at which a policy, or its newest member, is pinned to the expert's rest.
std::optional<std::vector<double>> PinnedObservation(const Config& policy) {
  if (const Config* members = policy.Find("members"))
    return PinnedObservation(members->If<Config::List>()->back());
  const Config* rest = policy.Find("rest_observation");
  if (rest == nullptr) return std::nullopt;
  return OptionType<std::vector<double>>::Read(*rest);
}

// With the run's α, E and m, if it mixed.
Config SampleComplexity(const Trial& trial) {
  Config metric = Config::Named("sample_complexity");
  for (const char* key : {"alpha", "rounds", "trajectories"}) {
    if (const Config* value = LearnerOption(trial, key)) metric.Set(key, *value);
  }
  return metric;
}

}  // namespace

StabilityAnalysis::StabilityAnalysis(const std::filesystem::path& policy, Config changes,
                                     const Registry& registry)
    : certificate_(OptionType<Config>::Read(Take(changes, "certificate"))),
      options_(Take(changes, "stability")),
      trial_(LoadTrial(policy, changes, registry)) {
  const System* system = trial_.task->system();
  if (system == nullptr) {
    throw MismatchError(
        "The policy was cloned with no system, and stability is a property of the two together. "
        "Name one with --system.");
  }
  const auto* settable = dynamic_cast<const SettableState*>(system);
  if (settable == nullptr) {
    throw MismatchError(
        Formatted("`myna stability` places the system at states of its own choosing, which {} does "
                  "not allow. "
                  "`myna eval` scores the policy on it.",
                  system->label()));
  }
  options_.Set("name", std::string("counterexample"));

  const auto pinned = PinnedObservation(trial_.policy->config());
  Table<> rest(1, system->Bind("state", trial_.task->context()).size);
  if (trial_.task->expert() == nullptr && pinned && settable->Recover(View(*pinned), rest[0]))
    options_.Set("expert_rest", Config::List(rest.values().begin(), rest.values().end()));
}

Json StabilityAnalysis::Search(const ProgressReport& progress) const {
  // The first metric is nearly all of the work.
  Scores scores = Measure(trial_, {options_, Config::Named("spectral_radius")},
                          [&](double done) { progress(std::min(1.9 * done, 0.9 + (0.1 * done))); });
  Json& found = scores.learner.at("counterexample");
  Json findings = {{"falsified", found.at("falsified")},
                   {"spectral_radius", scores.learner.at("spectral_radius").at("value")}};
  findings.update(found.at("survey"));
  found.erase("survey");
  findings["learner"] = scores.learner;
  if (!scores.expert.empty()) findings["expert"] = scores.expert;
  const Config* trained = trial_.trained_with.Find("system");
  findings["system_changed"] =
      trained != nullptr && RunDifference(WithoutCode(*trained), trial_.task->system()->config());
  findings["expert_left_out"] =
      trial_.trained_with.Find("expert") != nullptr && trial_.task->expert() == nullptr;
  findings["warnings"] = trial_.task->warnings();
  return findings;
}

bool StabilityAnalysis::paper_applies() const {
  // Of the learners, only those that follow its Algorithm 2 take a certificate, and so a penalty.
  const bool its_learner = LearnerOption(trial_, "penalty") != nullptr;
  // The measures take some hundred thousand steps, and say nothing of a robot that walks.
  const System* system = trial_.task->system();
  const bool simple = dynamic_cast<const SimpleSystem*>(system) != nullptr ||
                      dynamic_cast<const ControlAffine*>(system) != nullptr;
  return !trial_.policy->spaces().action.discrete &&
         ((its_learner && simple) || FirstDifference(certificate_, Config()));
}

void StabilityAnalysis::AddPaper(Json& findings, const ProgressReport& progress) const {
  Config decrease = Config::Named("certificate_decrease");
  if (FirstDifference(certificate_, Config())) {
    const bool adjusts = certificate_.Find("name") == nullptr && trial_.certificate;
    Config certificate = adjusts ? trial_.certificate->config() : Config::Named("quadratic");
    certificate.Merge(certificate_);
    decrease.Set("certificate", certificate);
  }
  const Scores scores = Measure(trial_, {Config::Named("incremental_gain"), decrease},
                                [&](double done) { progress(0.8 * done); });
  findings["learner"].update(scores.learner);
  if (scores.expert.empty()) return;
  findings["expert"].update(scores.expert);

  // The bounds and the theorems assume an expert whose loop is incrementally gain stable.
  const Json& gains = scores.expert.at("incremental_gain");
  if (findings["expert"]["counterexample"]["falsified"] == true ||
      !std::isfinite(NumberOf(gains.at("gamma"))))
    return;
  Config::List bounds{Config::Named("discrepancy_bound")};
  // Theorem 4.3 is about cloning, and Theorem 4.4 about mixing under the stability constraint.
  if (LearnerOption(trial_, "penalty") != nullptr &&
      (LearnerOption(trial_, "alpha") == nullptr ||
       LearnerOption(trial_, "certificate") != nullptr))
    bounds.push_back(SampleComplexity(trial_));
  for (Config& metric : bounds) {
    for (const char* key : {"exponent", "gamma"}) metric.Set(key, NumberOf(gains.at(key)));
  }
  findings["learner"].update(
      Measure(trial_, bounds, [&](double done) { progress(0.8 + (0.2 * done)); }).learner);
}

Config StabilityAnalysis::Counterexample(const Json& findings) const {
  Config counterexample = trial_.task->config();
  counterexample.Erase("demonstrations");
  const Json& found = findings.at("learner").at("counterexample");
  Config options = options_;
  options.Erase("name");
  if (found.contains("noise_seed"))
    options.Set("noise_seed", found.at("noise_seed").get<int64_t>());
  if (FirstDifference(options, Config())) counterexample.Set("stability", options);
  counterexample.Set("start", OptionType<std::vector<double>>::Write(found.at("start")));
  return counterexample;
}

Json Replay(const std::filesystem::path& policy, Config counterexample, const Config& changes,
            const Registry& registry) {
  if (counterexample.Find("start") == nullptr)
    throw counterexample.Error("this is not a counterexample: it has no start.");
  counterexample.Merge(
      Config::Entries{{"stability", Config::Entries{{"start", Take(counterexample, "start")}}}});
  counterexample.Merge(changes);
  return StabilityAnalysis(policy, counterexample, registry).Search();
}

}  // namespace myna
