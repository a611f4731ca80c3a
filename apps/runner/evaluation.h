#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "apps/runner/json.h"
#include "apps/runner/tally.h"
#include "core/component.h"
#include "core/metric.h"
#include "core/policy.h"
#include "core/schema.h"

namespace myna {

struct Scores {
  Json learner = Json::object();  ///< By metric: a summary over episodes, or a loop's findings.
  Json expert =
      Json::object();  ///< For the metrics that do not themselves compare with the expert.
  std::vector<std::string> higher_is_better{};  ///< Names of metrics.
  int episodes = 0;
  Tally own{};
  Tally experts{};
  bool has_limits = false;
};

/// Is told the share of some slow work that is done.
using ProgressReport = std::function<void(double)>;
inline void Unreported(double /*done*/) {}

/// The table [evaluation].
struct EvaluationOptions {
  int episodes = 500;
  int every = 0;
  bool sample = false;
  std::optional<std::vector<Config>> metrics;

  void Declare(Schema& schema);
};

/// Scores policies on test episodes. These depend only on the seed, so they are the same for every
/// learner and never among the training episodes. It is for one thread at a time.
class Evaluation {
 public:
  /// @throws InputError for an invalid option, or a metric that does not fit the context.
  Evaluation(const Config& config, const Context& context);

  const EvaluationOptions& options() const { return options_; }
  /// Returns every option, resolved.
  Config config() const;

  /// `certificate` is the one that the policy was trained with, if any.
  Scores Score(const Policy& policy, const Certificate* certificate,
               const ProgressReport& progress = Unreported) const;
  /// The same for the loop metrics alone, which spares the rollouts.
  Scores ScoreLoops(const Policy& policy, const Certificate* certificate,
                    const ProgressReport& progress = Unreported) const;
  /// Returns the episode metrics of actions drawn at random, on a few of the test episodes.
  Scores ScoreChance() const;
  Episodes episodes() const;
  /// The steps over which a return compares with those of recorded episodes: the horizon, or their
  /// time limit if that is shorter.
  int comparable_steps() const { return comparable_steps_; }
  void set_comparable_steps(int steps) { comparable_steps_ = steps; }

 private:
  Scores ScoreEpisodes(const Driver& driver, const Episodes& episodes,
                       const ProgressReport& progress) const;
  Table<> UsualActions(const Episodes& episodes) const;
  std::vector<Trajectory> References(const Episodes& block) const;
  std::unique_ptr<Metric> MakeMetric(const Config& config) const;
  /// Adds those of the named metrics that fit, and are not there yet.
  void AddFitting(const std::vector<std::string>& names);
  bool Has(const Metric& metric) const;

  Context context_;
  EvaluationOptions options_;
  std::vector<std::unique_ptr<Metric>> metrics_;
  int comparable_steps_ = 0;
  size_t asked_;  // The metrics after these score only the expert.
  // The expert's results never change, and may cost far more than the policy's.
  mutable std::vector<Trajectory> first_references_;
  mutable Json expert_loops_ = Json::object();
};

/// Returns the median, mean, p20 and p80; or null if there are no scores.
Json Summarized(std::vector<double> scores);

/// Whether drawing the policy's actions gives others than the most likely.
bool HasSpread(const Policy& policy);

/// Returns a component's name.
std::string NameOf(const Component& component);

}  // namespace myna
