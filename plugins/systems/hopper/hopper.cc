#include <cmath>

#include "core/formatted.h"
#include "core/plugin.h"
#include "core/toml.h"
#include "plugins/common/mujoco/robot.h"
#include "plugins/common/mujoco/scenery.h"

namespace myna {
namespace {

// The sizes, frictions and gears are those of Gymnasium's model. Masses follow from the density of
// water.
constexpr const char* kBody = R"(
  <option timestep=".002" integrator="RK4"/>
  <default>
    <geom type="capsule" condim="1" margin=".001" friction=".9" solimp=".8 .8 .01" rgba=".85 .5 .2 1"/>
    <default class="limb"><joint axis="0 -1 0" armature="1" damping="1"/></default>
    <motor ctrlrange="-1 1" gear="200"/>
  </default>
  <worldbody>
    <body pos="0 0 1.25">
      <camera mode="trackcom" pos="0 -2.6 -.1" xyaxes="1 0 0 0 .15 1"/>
      <joint name="x" type="slide" axis="1 0 0"/>
      <joint name="height" type="slide" axis="0 0 1" ref="1.25"/>
      <joint name="pitch" axis="0 1 0"/>
      <geom size=".05 .2"/>
      <body pos="0 0 -.2" childclass="limb">
        <joint name="hip" range="-150 0"/>
        <geom pos="0 0 -.225" size=".05 .225"/>
        <body pos="0 0 -.45">
          <joint name="knee" range="-150 0"/>
          <geom pos="0 0 -.25" size=".04 .25"/>
          <body pos="0 0 -.5">
            <joint name="ankle" range="-45 45"/>
            <geom pos=".065 0 0" euler="0 -90 0" size=".06 .195" friction="2"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator><motor joint="hip"/><motor joint="knee"/><motor joint="ankle"/></actuator>)";

constexpr const char* kTask = R"(
  frame_skip = 4
  start_noise = 0.005
  observe = ["height.position", "pitch.position", "hip.position", "knee.position", "ankle.position",
             "x.velocity", "height.velocity", "pitch.velocity", "hip.velocity", "knee.velocity", "ankle.velocity"]
  limits = [{ name = "height.position", low = 0.7 }, { name = "pitch.position", low = -0.2, high = 0.2 }]
  alive_reward = 1
  rewards = [{ name = "x.position", form = "rate" }, { name = "action", form = "square", weight = -0.001 }])";

class Hopper final : public Robot {
 public:
  struct Options {
    int horizon = 1000;
    double velocity_limit = 10;
    Pushes::Options pushes;

    void Declare(Schema& schema) {
      schema.Add("horizon", horizon, "The most steps in an episode.").AtLeast(1);
      schema.Add("velocity_limit", velocity_limit, "Observed velocities are clipped to this size.")
          .Above(0)
          .AllowInfinite();
      pushes.Declare(schema);
    }
  };

  Hopper(Options& options, const Context& /*context*/)
      : Robot(Formatted("<mujoco>{}{}</mujoco>", Scenery(R"(condim="3" friction="1")"), kBody), {},
              Describe(options)) {}

 private:
  static TaskDescription Describe(const Options& options) {
    TaskDescription task;
    Schema schema;
    task.Declare(schema);
    schema.Read(ParseToml(kTask, {}), "the hopper");
    for (const std::string joint : {"x", "height", "pitch", "hip", "knee", "ankle"})
      task.limits.emplace_back(
          Config::Entries{{"name", joint + ".velocity"}, {"low", -100.0}, {"high", 100.0}});
    task.horizon = options.horizon;
    task.velocity_limit = options.velocity_limit;
    task.pushes = options.pushes;
    return task;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Hopper, "hopper", "Gymnasium's Hopper-v4: hop forward on one leg.")
