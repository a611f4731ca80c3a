#pragma once

#include <string>
#include <string_view>

#include "core/formatted.h"

namespace myna {

/// Returns MJCF for a sky, a light and a chequered floor, whose geom also gets these attributes.
inline std::string Scenery(std::string_view floor) {
  return Formatted(R"(
  <visual><headlight ambient=".45 .45 .45" diffuse=".4 .4 .4"/></visual>
  <asset>
    <texture type="skybox" builtin="flat" rgb1=".87 .92 .97" rgb2=".87 .92 .97" width="8" height="8"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1=".72 .75 .78" rgb2=".62 .66 .7" width="64" height="64"/>
    <material name="tiles" texture="tiles" texuniform="true" specular="0"/>
  </asset>
  <worldbody>
    <light directional="true" dir=".3 .4 -1" diffuse=".4 .4 .4" castshadow="false"/>
    <geom type="plane" size="0 0 1" material="tiles" rgba="1 1 1 1" {}/>
  </worldbody>)",
                   floor);
}

}  // namespace myna
