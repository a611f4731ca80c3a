#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/schema.h"
#include "plugins/common/mujoco/pushes.h"
#include "plugins/common/mujoco/signals.h"

namespace myna {

/// What a model's robot is to do, as an experiment file says it.
struct TaskDescription {
  int horizon = 1000;
  int frame_skip = 1;
  std::optional<std::string> keyframe;
  double start_noise = 0.01;
  std::optional<std::vector<Config>> observe;
  double velocity_limit = INFINITY;
  std::vector<Config> limits;
  std::vector<Config> rewards;
  double alive_reward = 0;
  std::optional<std::string> push_body;
  Pushes::Options pushes;

  void Declare(Schema& schema);
};

/// The same, bound to a model.
struct RobotTask {
  struct Limit {
    Signal signal;
    double low;
    double high;

    bool Reached(const Physics& physics) const {
      return signal.Read(physics) <= low || signal.Read(physics) >= high;
    }
  };
  enum class Form : uint8_t { kValue, kSquare, kAbsolute, kRate };
  struct Term {
    Signal signal;
    Form form;
    double weight;
    double target;
  };

  /// @throws InputError if the description names what the model lacks.
  RobotTask(const TaskDescription& description, const mjModel& model);

  int keyframe;
  std::vector<Signal> observed;
  std::vector<Limit> limits;
  std::vector<Term> terms;
  Pushes pushes;
  bool senses = false;  ///< Whether any signal is a sensor's.
  /// Whether what is observed or paid depends on the last controls, which are then part of the
  /// state.
  bool remembers_controls = false;
};

}  // namespace myna
