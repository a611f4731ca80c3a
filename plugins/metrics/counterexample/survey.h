#pragma once

#include <optional>
#include <vector>

#include "plugins/metrics/counterexample/requirement.h"

namespace myna {

/// One run of the loop, judged.
struct Attempt {
  Course course;
  Judgement judged;
  double excess = 0;                    ///< Over the limits, as Excess measures it.
  bool breaks_limit = false;            ///< By more than the expert does from that start.
  std::optional<int64_t> noise_seed{};  ///< Keys its disturbances, if it had any.
};

/// Runs a loop from many starts, with and without the system's disturbances.
class Survey {
 public:
  Survey(const Requirement& requirement, const Driver& driver, Space limits,
         double limit_tolerance);

  /// Returns the same survey of another driver.
  Survey Of(const Driver& driver) const {
    Survey other = *this;
    other.driver_ = driver;
    return other;
  }

  std::vector<Attempt> Nominal(MatrixView starts) const;
  /// Start i has the disturbances of `first_seed` + i.
  std::vector<Attempt> Disturbed(MatrixView starts, int64_t first_seed) const;
  /// Whether the system has disturbances at all.
  bool IsNoisy(MatrixView starts) const;
  /// Returns the `count` starts that look the worst after one horizon.
  Table<> Screen(MatrixView starts, int count) const;

 private:
  const Model& model() const { return requirement_.reference().model(); }
  int NoisySteps() const;
  double UsualReach() const;
  double ExcessOf(const Course& course, VectorView goal) const;
  void CheckReturns(std::vector<Attempt>& attempts) const;
  bool ExpertKeepsLimits() const;
  void CheckLimits(std::vector<Attempt>& attempts) const;

  const Requirement& requirement_;
  Driver driver_;
  Space limits_;
  double limit_tolerance_;
  mutable std::optional<double> usual_reach_;
};

}  // namespace myna
