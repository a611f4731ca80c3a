#pragma once

#include <mujoco/mujoco.h>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/matrix.h"

namespace myna {

using ModelPointer = std::unique_ptr<mjModel, decltype(&mj_deleteModel)>;

/// While one lives, MuJoCo's warnings on this thread are neither printed nor logged. From the first
/// on, its errors are thrown and never end the process.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();
};

/// Compiles MJCF from `file`, or from `text` if that is empty. MuJoCo never resets a simulation of
/// it.
/// @throws InputError, with MuJoCo's own words, if the model is not valid.
ModelPointer LoadModel(const std::string& text, const std::filesystem::path& file);

/// Returns the names of a model's objects of one type, with "" for those that have none.
std::vector<std::string> NamesIn(const mjModel& model, mjtObj type, int count);

/// Returns a checksum of all that a model was compiled to, which covers included files and meshes.
/// Without `paths` it leaves out where those were.
std::string ChecksumOf(const mjModel& model, bool paths);

/// One running copy of a model, which must outlive it.
class Physics {
 public:
  explicit Physics(const mjModel& model);

  mjData* operator->() const { return data_.get(); }
  mjData* get() const { return data_.get(); }

  /// Forgets all that went before, and starts from a keyframe; or from the model's own pose, for
  /// −1.
  void Reset(int keyframe = -1);
  void Step();
  /// Brings the sensors up to the present state, which a step leaves them one behind.
  void Sense();
  /// Writes positions, velocities and actuator states, and then the controls if `state` has room
  /// for them; or NaN, if the simulation has become unstable since Reset.
  void ReadState(VectorSpan state) const;
  void SetState(VectorView state);
  /// Without the controls.
  static int StateSize(const mjModel& model) {
    return static_cast<int>(model.nq + model.nv + model.na);
  }

 private:
  int PartsOf(Eigen::Index state_size) const;
  void Run(void (*stage)(const mjModel*, mjData*));

  const mjModel* model_;
  std::unique_ptr<mjData, decltype(&mj_deleteData)> data_;
  bool failed_ = false;
};

}  // namespace myna
