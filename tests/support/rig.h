// Makes plugins by name, as the program does.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/demonstrations.h"
#include "core/learner.h"
#include "core/registry.h"
#include "core/rollout.h"

namespace myna::testing {

const Registry& Plugins();

/// Parses "name; key = value; ..." to a component's table.
Config Spec(std::string_view spec);

/// A context that owns its parts.
class Rig {
 public:
  explicit Rig(int64_t seed = 0);

  /// Each takes a Spec, or a ready component.
  Rig& WithSystem(std::string_view spec);
  Rig& WithSystem(std::unique_ptr<System> system);
  Rig& WithExpert(std::string_view spec);
  Rig& WithExpert(std::unique_ptr<Expert> expert);
  /// Has the expert play them.
  Rig& WithDemonstrations(int episodes, int held_out = 2);
  Rig& WithPolicy(std::string_view spec);

  template <class Interface>
  std::unique_ptr<Interface> Make(std::string_view spec) const {
    return Plugins().Make<Interface>(Spec(spec), context);
  }

  /// Rolls out test episodes under `policy`, or under the expert if that is null.
  std::vector<Trajectory> Play(const Policy* policy, int episodes) const;

  Context context;

 private:
  std::unique_ptr<System> system_;
  std::unique_ptr<Expert> expert_;
  std::unique_ptr<Demonstrations> demonstrations_;
  std::unique_ptr<Policy> policy_;
};

/// Returns a loop metric's findings on 100 test episodes under `policy`, or the expert if that is
/// null.
Config Findings(const Rig& rig, std::string_view metric, const Policy* policy = nullptr);
/// Returns the number at a dotted key.
double NumberAt(const Config& findings, std::string_view key);
/// Returns the policy u = K x.
std::unique_ptr<Policy> Feedback(const Rig& rig, const Eigen::MatrixXd& gain);

/// Returns a batch of one slot, after one step from x.
std::unique_ptr<Batch> StepFrom(const System& system, const std::vector<double>& x, double action);

/// Runs a learner to its end, and returns each round's figures.
std::vector<Figures> Finish(Learner& learner);
double Figure(const Figures& figures, std::string_view name);

/// Returns the message of the InputError that `action` throws, or "" if it throws none.
doctest::String Refusal(const std::function<void()>& action);

Table<> RandomRows(int rows, int columns, int64_t seed = 0);
Table<> Actions(const Policy& policy, const Table<>& observations);

/// Equality of every bit.
bool Same(const Table<>& a, const Table<>& b);
bool Same(const Trajectory& a, const Trajectory& b);
bool SameState(const Component& a, const Component& b);

}  // namespace myna::testing
