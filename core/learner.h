#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/certificate.h"
#include "core/component.h"
#include "core/policy.h"

namespace myna {

/// What learning has used so far. Evaluation is not counted.
struct Cost {
  int64_t expert_trajectories = 0;
  int64_t expert_queries = 0;
  int64_t environment_steps = 0;
  int64_t optimizer_steps = 0;

  /// Each count with its name in results and checkpoints.
  static constexpr auto Counts() {
    return std::array{std::pair{"expert_trajectories", &Cost::expert_trajectories},
                      std::pair{"expert_queries", &Cost::expert_queries},
                      std::pair{"environment_steps", &Cost::environment_steps},
                      std::pair{"optimizer_steps", &Cost::optimizer_steps}};
  }
  void Save(Archive out) const;
  void Load(const Archive& in);
};

/// Named figures, such as those that a round adds to the log.
using Figures = std::vector<std::pair<std::string, double>>;
/// Returns NaN if there is no such figure.
double FigureNamed(const Figures& figures, std::string_view name);
void SaveFigures(const Figures& figures, Archive out);
Figures LoadFigures(const Archive& in);

/// An algorithm that improves a policy one round at a time. Between rounds the runner shows
/// progress, logs, checkpoints and answers signals, so a learner does none of that. Save and Load
/// cover the context's policy too.
class Learner : public Component {
 public:
  static constexpr Kind kKind{.name = "learner", .folder = "learners"};

  /// Runs the next round. It is not called once progress() is 1.
  virtual Figures Iterate() = 0;
  /// The share of the work that is done: exactly 1 when there is no more.
  virtual double progress() const = 0;
  /// The policy to keep if learning stopped now. It never calls the expert.
  virtual const Policy& policy() const = 0;
  /// The certificate that constrains the policy, if one does. It is saved with the policy.
  virtual const Certificate* certificate() const { return nullptr; }
  /// Whether a policy over real actions ends with a spread of them to draw from.
  virtual bool learns_spread() const { return true; }

  virtual Cost cost() const = 0;
  /// Figures for the result, such as how far the policy still is from meeting its constraints.
  virtual Figures findings() const { return {}; }
};

}  // namespace myna
