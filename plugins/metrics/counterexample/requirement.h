#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/schema.h"
#include "plugins/common/stability/closed_loop.h"

namespace myna {

/// How a run can fail, from the least grave to the most.
enum class Fault : uint8_t {
  kNone,
  kLimit,
  kSlow,
  kOffset,
  kDrift,
  kCycle,
  kNoise,
  kTermination,
  kEscape
};

struct Judgement {
  Fault fault = Fault::kNone;
  std::vector<double> goal;
  double distance = 0;  ///< From that, in the end: the most for any coordinate, in its size.
  int steps = 0;        ///< After which it stayed near the goal, to within a factor of two.
};

/// What a loop must do: come to rest at the goal, about as near and as soon as the expert does.
class Requirement {
 public:
  struct Options {
    std::optional<std::vector<double>> goal;
    std::optional<std::vector<double>> expert_rest;
    std::optional<double> tolerance;
    std::optional<int> steps;

    void Declare(Schema& schema);
  };

  static constexpr int kExpertStarts = 16;

  /// `reference` is the expert's loop if there is one, and otherwise the policy's. The expert is
  /// run from `starts`.
  Requirement(const Options& options, ClosedLoop reference, MatrixView starts);

  /// Runs a driver for as long as it may take to settle.
  std::vector<Course> Run(const Driver& driver, MatrixView starts) const;
  Judgement Judge(const Course& course) const;
  /// Returns the goal that a run is held to.
  std::vector<double> GoalOf(const Course& course) const;

  const ClosedLoop& reference() const { return reference_; }
  /// Empty if there is no expert.
  const std::vector<Course>& expert_courses() const { return expert_courses_; }
  /// Where the goal comes from, as README.md lists them.
  const std::string& source() const { return source_; }
  Eigen::Index goal_count() const { return goals_.rows(); }
  /// Whether the goal depends on a start's parameters, which makes it costly to find.
  bool goal_varies() const { return goal_varies_; }
  /// Each coordinate's spread over the starts, or how far it has to go if that is more.
  VectorView sizes() const { return View(sizes_); }
  /// How near the goal is near enough, in those sizes.
  double allowance() const { return allowance_; }
  /// The same for a loop that is getting no nearer, which a slow expert does not excuse.
  double resting_allowance() const { return resting_allowance_; }
  int steps() const { return steps_; }

 private:
  bool has_expert() const { return reference_.driver().policy == nullptr; }
  bool EndsByTerminating() const;
  void ChooseGoals(const Options& options, MatrixView starts);
  bool TakeExpertsGoals(bool system_has_goal);
  void MeasureSizes();
  void MatchExpert();
  Fault Miss(const Course& course, VectorView goal) const;

  ClosedLoop reference_;
  std::vector<double> sizes_;
  double allowance_;
  double resting_allowance_;
  int steps_;
  std::vector<Course> expert_courses_;
  Table<> goals_;  // Any of them will do, as for angles a turn apart.
  std::string source_;
  bool goal_varies_ = false;
  bool may_move_ = false;  // The expert cannot stop either.
};

}  // namespace myna
