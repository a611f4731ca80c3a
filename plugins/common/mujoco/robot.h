#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/drawable.h"
#include "core/settable_state.h"
#include "core/system.h"
#include "plugins/common/mujoco/recovery.h"
#include "plugins/common/mujoco/task.h"

namespace myna {

/// A MuJoCo model whose actions are its actuators' controls. The field "state" holds its positions,
/// velocities and actuator states; and then the last controls, if the task depends on them.
class Robot : public System, public SettableState, public Drawable {
 public:
  std::unique_ptr<Batch> Start(int slots) const final;
  bool rewarded() const final { return !task_.terms.empty() || description_.alive_reward != 0; }
  std::vector<std::string> usual_metrics() const final;
  void Place(Batch& batch, MatrixView x) const final;
  /// It succeeds if every velocity, and every position that matters, is observed and not clipped.
  bool Recover(VectorView observation, VectorSpan x) const final;
  Puppet puppet() const final { return puppet_; }
  /// A keyframe's mocap positions and rotations follow the joints'.
  std::vector<double> Pose(VectorView state) const final;

 protected:
  Robot(const std::string& text, const std::filesystem::path& file,
        const TaskDescription& description);

  const mjModel& model() const { return *model_; }

 private:
  class Episodes;

  Robot(ModelPointer model, Puppet puppet, const TaskDescription& description);

  ModelPointer model_;
  Puppet puppet_;
  TaskDescription description_;
  RobotTask task_;
  mutable std::once_flag recovery_made_;
  mutable std::optional<Recovery> recovery_;
};

}  // namespace myna
