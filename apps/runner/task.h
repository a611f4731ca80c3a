#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "apps/runner/demonstration_source.h"
#include "apps/runner/evaluation.h"
#include "core/expert.h"
#include "core/policy_file.h"
#include "core/registry.h"
#include "core/system.h"

namespace myna {

/// The top-level keys that say what is to be controlled, and how a controller is judged.
struct TaskOptions {
  int64_t seed = 0;
  std::optional<Config> system;
  std::optional<Config> expert;
  std::optional<Config> demonstrations;
  Config evaluation;

  void Declare(Schema& schema);
};

/// Returns the names of the `observations` or `actions` that a policy's data had, or none.
std::vector<std::string> ColumnNames(const Config& trained_with, std::string_view key,
                                     const Space& space);

/// The components that a run and an evaluation both need.
class Task {
 public:
  /// @throws InputError for an invalid option, or components that do not fit.
  Task(const TaskOptions& options, const Registry& registry);

  /// For making policies and learners.
  const Context& context() const { return context_; }
  /// Each may be null.
  const System* system() const { return system_.get(); }
  Expert* expert() const { return expert_.get(); }
  const DemonstrationSource* demonstrations() const { return demonstrations_.get(); }
  /// @throws InputError if a policy loaded from `path` has other sizes than the task, or the
  /// demonstrations' columns in another order.
  void RequireFit(const SavedPolicy& saved, const std::filesystem::path& path) const;
  /// Returns the notes on the data, and what the system and the expert have to say so far.
  std::vector<std::string> warnings() const;
  /// Returns those of episodes from files, over Evaluation::comparable_steps; or none, if they have
  /// no rewards.
  std::vector<double> DemonstratedReturns() const;

  /// Counts the same episodes.
  Tally DemonstratedTally() const;

  const Evaluation& evaluation() const { return *evaluation_; }
  /// Returns `seed`, `system`, `expert` and `demonstrations`, resolved: what a policy file records.
  Config config() const;

 private:
  Context context_;
  std::unique_ptr<System> system_;
  std::unique_ptr<Expert> expert_;
  std::unique_ptr<DemonstrationSource> demonstrations_;
  std::unique_ptr<Evaluation> evaluation_;
};

}  // namespace myna
