#pragma once

#include <string>

namespace myna {

/// Returns the robot's MJCF. Its figures are Unitree's.
std::string LaikagoModel();

}  // namespace myna
