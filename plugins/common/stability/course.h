#pragma once

#include <span>
#include <vector>

#include "plugins/common/control/model.h"

namespace myna {

/// A long run of a closed loop, in little memory: the box that the state stayed in during each of a
/// series of windows that double in length. Window 0 is the start alone.
struct Course {
  std::vector<int> ends;  ///< Each window's last step.
  Table<> low;            ///< A row for each window.
  Table<> high;
  Table<> last;
  std::vector<double> previous;  ///< The state before the very last.
  Ending ending = Ending::kRunning;
  bool rests = false;

  int final_window() const { return static_cast<int>(ends.size()) - 1; }
  VectorView start() const { return last[0]; }
  VectorView end() const { return last[final_window()]; }

  // These return the most for any coordinate, in units of its size. An infinite size leaves it out.

  /// How far from `point` the state got during a window.
  double Reach(int window, VectorView point, VectorView sizes) const;
  /// The width of a window's box.
  double Swing(int window, VectorView sizes) const;
};

/// A loop whose swing is below this, and falling, is at rest.
inline constexpr double kRestingSwing = 1e-4;

/// Runs the driver from each start for `steps`, rounded up to a power of two; or until its episode
/// ends, it rests, or it repeats a cycle. `disturbances` are as for Model::Simulate.
std::vector<Course> Follow(const Model& model, const Driver& driver, MatrixView starts, int steps,
                           VectorView sizes, std::span<const Random> disturbances = {});

/// Returns the largest coordinate of a − b, in units of its size.
double Apart(VectorView a, VectorView b, VectorView sizes);

}  // namespace myna
