#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/drawable.h"
#include "core/settable_state.h"
#include "core/system.h"
#include "plugins/common/mujoco/task.h"

namespace myna {

/// A MuJoCo model whose actions are its actuators' controls. The field "state" holds its positions,
/// velocities and actuator states.
class Robot : public System, public SettableState, public Drawable {
 public:
  std::unique_ptr<Batch> Start(int slots) const final;
  bool rewarded() const final { return !task_.terms.empty() || description_.alive_reward != 0; }
  std::vector<std::string> usual_metrics() const final;
  void Place(Batch& batch, MatrixView x) const final;
  /// It succeeds if every position and velocity is observed, and none is clipped.
  bool Recover(VectorView observation, VectorSpan x) const final;
  Puppet puppet() const final { return puppet_; }
  /// A keyframe's mocap positions and rotations follow the joints'.
  std::vector<double> Pose(VectorView state) const final;

 protected:
  /// Nothing depends on the first `idle_positions`, such as a place along a level floor, so they
  /// need not be observed.
  Robot(const std::string& text, const std::filesystem::path& file,
        const TaskDescription& description, int idle_positions = 0);

  const mjModel& model() const { return *model_; }

 private:
  class Episodes;

  Robot(ModelPointer model, Puppet puppet, const TaskDescription& description, int idle_positions);

  ModelPointer model_;
  Puppet puppet_;
  TaskDescription description_;
  RobotTask task_;
  int idle_positions_;
};

}  // namespace myna
