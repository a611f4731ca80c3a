#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "apps/runner/statistics.h"
#include "core/component.h"
#include "core/metric.h"
#include "core/policy.h"
#include "core/schema.h"

namespace myna {

using Summaries = std::vector<std::pair<std::string, Summary>>;

struct Scores {
  Summaries learner;
  Summaries expert;  ///< For the metrics that do not themselves compare with the expert.
  int episodes = 0;
  int diverged = 0;  ///< Of the learner's episodes.
  int expert_diverged = 0;
};

/// The table [evaluation].
struct EvaluationOptions {
  int episodes = 500;
  int every = 0;
  std::optional<std::vector<Config>> metrics;

  void Declare(Schema& schema);
};

/// Scores policies on test episodes. These depend only on the seed, so they are the same for every
/// learner and never among the training episodes.
class Evaluation {
 public:
  /// @throws InputError for an invalid option, or a metric that does not fit the context.
  Evaluation(const Config& config, const Context& context);

  const EvaluationOptions& options() const { return options_; }
  /// Returns every option, resolved.
  Config config() const;

  Scores Score(const Policy& policy) const;

 private:
  void AddMetric(const Config& config);

  Context context_;
  EvaluationOptions options_;
  std::vector<std::unique_ptr<Metric>> metrics_;
};

/// Returns a component's name.
std::string NameOf(const Component& component);

}  // namespace myna
