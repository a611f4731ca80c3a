#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/learner.h"
#include "core/rollout.h"
#include "core/schema.h"
#include "core/trainable.h"
#include "plugins/common/control/model.h"
#include "plugins/common/stability/closed_loop.h"
#include "plugins/common/supervised/samples.h"

namespace myna {

struct CollectorOptions {
  static constexpr int kUsualTrajectories = 250;

  std::optional<int> trajectories{};
  double noise = 0;
  bool adaptive_noise = false;
  std::optional<double> state_cap;
  double neighbour_distance = 0.1;
  bool scaled = false;  ///< The noise is in spreads of each action, as the loss is.

  void Declare(Schema& schema);
  /// Fills in `trajectories` if it was not given, and returns it.
  int Trajectories(int usual = kUsualTrajectories) {
    return trajectories.emplace(trajectories.value_or(usual));
  }
};

/// Rolls out training episodes, has the expert label them, and counts what that costs.
class Collector {
 public:
  /// `neighbours` says whether the samples have them.
  Collector(const CollectorOptions& options, bool neighbours, const Context& context);

  /// Adds the next `count` episodes to `samples`. They are driven by the expert with this weight,
  /// mixed with `policy`, which may be null. Adaptive noise then takes the shape of the errors that
  /// `student`, unless it is null, makes on these episodes, which it has not seen.
  void Collect(int count, const Policy* policy, double expert_weight, const Policy* student,
               Samples& samples);

  /// Runs the policy alone on the episodes, and adds the states at which it was about to break a
  /// state limit, with the expert's labels.
  void Screen(const Policy& policy, const Episodes& episodes, Samples& samples);
  /// Whether that can find anything.
  bool has_limits() const { return limits_.bounded(); }

  const Cost& cost() const { return cost_; }
  std::vector<std::string> warnings() const;
  void Save(Archive out) const;
  void Load(const Archive& in);

 private:
  void Calibrate(const std::vector<Trajectory>& first);
  void Keep(const Trajectory& trajectory, bool expert_drives, double cap, const Policy* student,
            Table<>& scatter, Samples& samples);
  double SizeOf(const VectorView& x) const;
  Model::Labelled Steps(const Trajectory& trajectory) const;
  void Cap(Model::Labelled& steps, double cap);
  void AddNeighbours(Model::Labelled& steps, Random random);
  Model::Labelled Query(MatrixView x);
  bool CanQueryAnywhere();
  const ClosedLoop& ExpertLoop();

  CollectorOptions options_;
  const System& system_;
  const Expert& expert_;
  Trainable* trainable_;
  std::optional<Model> model_;
  StartRegion region_;
  Space limits_;
  std::optional<ClosedLoop> expert_loop_;
  int64_t seed_;

  Cost cost_;
  int64_t diverged_ = 0;
  double largest_expert_state_ = 0;
  std::vector<double> state_weights_;  // In SizeOf.
  std::vector<double> action_units_;   // Of the noise.
  Table<> noise_;
};

}  // namespace myna
