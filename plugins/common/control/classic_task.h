#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/drawable.h"
#include "core/formatted.h"
#include "core/schema.h"
#include "core/simple_system.h"

namespace myna {

/// A task that is judged by its reward, with the time limit that Gymnasium gives it as the default.
template <int kHorizon>
class ClassicTask : public SimpleSystem, public Drawable {
 public:
  struct Options {
    int horizon = kHorizon;

    void Declare(Schema& schema) {
      schema.Add("horizon", horizon, "The most steps in an episode.").AtLeast(1);
    }
  };

  std::vector<std::string> usual_metrics() const final {
    return {"return", "survival", "imitation_loss"};
  }

 protected:
  /// Returns a puppet of these bodies in the x-z plane, seen head-on over this height about the
  /// origin.
  static Puppet Flat(std::string_view bodies, double height, double seconds_per_step) {
    return {.text = Formatted(R"(<mujoco><compiler angle="radian"/>
      <visual><headlight ambient=".6 .6 .6"/></visual>
      <asset><texture type="skybox" builtin="flat" rgb1="1 1 1" rgb2="1 1 1" width="8" height="8"/></asset>
      <default><joint axis="0 1 0"/><geom type="capsule" rgba=".85 .5 .2 1"/><default class="fixed"><geom rgba=".3 .33 .38 1"/></default></default>
      <worldbody><camera pos="0 -{} 0" xyaxes="1 0 0 0 0 1" fovy="10"/>{}</worldbody></mujoco>)",
                              height / 0.175, bodies),
            .seconds_per_step = seconds_per_step};
  }

  ClassicTask(int state_size, int observation_size, Space actions, const Options& options)
      : SimpleSystem(
            state_size,
            {.observation = Space::Unbounded(observation_size), .action = std::move(actions)},
            options.horizon) {}
};

}  // namespace myna
