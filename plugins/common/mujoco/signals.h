#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/config.h"
#include "plugins/common/mujoco/physics.h"

namespace myna {

/// One number that can be read from a simulation.
struct Signal {
  enum class Source : uint8_t { kPosition, kCosine, kSine, kVelocity, kSensor, kAction };

  Source source;
  int index;

  double Read(const Physics& physics) const;
};

/// Whether a signal depends on the last controls, as sensed forces and accelerations do.
bool ReadsControls(const Signal& signal, const mjModel& model);

/// Returns the numbers that a name stands for: JOINT.position, JOINT.velocity, JOINT.cos,
/// JOINT.sin, a sensor, or "action". Any may end in [INDEX] to pick one.
/// @throws InputError, with the nearest valid name, if the model has no such thing.
std::vector<Signal> SignalsNamed(const Config& name, const mjModel& model);

}  // namespace myna
