#include "plugins/systems/laikago/model.h"

#include "core/formatted.h"
#include "plugins/common/mujoco/scenery.h"
#include "plugins/systems/laikago/leg.h"

namespace myna {
namespace {

constexpr const char* kLeg = R"(
      <body pos="{1} {2} 0">
        <joint name="hip{0}" axis="1 0 0" range="{3}"/>
        <inertial pos="0 {4} 0" mass="1.096" diaginertia=".00082 .00098 .00086"/>
        <geom type="cylinder" zaxis="0 1 0" size=".041 .04"/>
        <body pos="0 {5} 0">
          <joint name="thigh{0}" axis="0 1 0" range="-.524 3.927"/>
          <inertial pos="0 {6} -.032" mass="1.528" diaginertia=".0099 .0093 .0018"/>
          <geom type="capsule" fromto="0 0 0 0 0 -.25" size=".02"/>
          <body pos="0 0 -.25">
            <joint name="calf{0}" axis="0 1 0" range="-2.775 -.611"/>
            <inertial pos="0 0 -.123" mass=".241" diaginertia=".0062 .0062 .000035"/>
            <geom type="capsule" fromto="0 0 0 0 0 -.22" size=".008"/>
            <body pos="0 0 -.25"><geom size=".0265" mass=".06"/></body>
          </body>
        </body>
      </body>)";

// Its parts touch the floor, and never each other.
constexpr const char* kRobot = R"(<mujoco>
  <compiler angle="radian"/>
  <option timestep=".001" gravity="0 0 -9.8"/>
  <default>
    <joint armature=".01"/>
    <geom conaffinity="0" solref=".01 1" rgba=".2 .22 .26 1"/>
  </default>{}
  <worldbody>
    <body>
      <freejoint/>
      <camera mode="trackcom" pos="1.15 -.6 .3" xyaxes=".46 .89 0 -.25 .13 .96"/>
      <inertial pos=".002 0 .025" mass="13.733" diaginertia=".0733 .2507 .2545"/>
      <geom type="box" pos="0 0 .017" size=".281 .086 .094" rgba=".85 .5 .2 1"/>{}
    </body>
  </worldbody>
  <actuator>{}</actuator>
  <keyframe><key qpos="0 0 .4265 1 0 0 0{}"/></keyframe>
</mujoco>)";

}  // namespace

std::string LaikagoModel() {
  std::string legs;
  std::string motors;
  std::string stance;
  for (int i = 0; i < kLegs; ++i) {
    const Leg leg(i);
    legs += Formatted(kLeg, i, leg.hip().x(), leg.hip().y(),
                      leg.left() > 0 ? "-.873 1.047" : "-1.047 .873", -0.008 * leg.left(),
                      leg.offset(), 0.02 * leg.left());
    motors += Formatted(
        R"(<motor joint="hip{0}" ctrlrange="-19 19"/><motor joint="thigh{0}" ctrlrange="-40 40"/><motor joint="calf{0}" ctrlrange="-40 40"/>)",
        i);
    stance += " 0 .6435 -1.287";
  }
  return Formatted(kRobot, Scenery(R"(contype="0" conaffinity="1")"), legs, motors, stance);
}

}  // namespace myna
