#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.h"

namespace myna {

/// A figure to pose, in MuJoCo's MJCF. It is seen through its first camera, if it has one.
struct Puppet {
  std::string text;
  std::filesystem::path file{};  ///< In place of the text.
  double seconds_per_step;
};

inline namespace v1 {

/// The capability of a system whose episodes can be filmed.
class Drawable {
 public:
  static constexpr std::string_view kDescription = "a way to draw it";

  virtual ~Drawable() = default;

  virtual Puppet puppet() const = 0;
  /// Returns the puppet's joint positions, given a row of all the system's fields. By default they
  /// are the first of those.
  virtual std::vector<double> Pose(VectorView state) const { return {state.begin(), state.end()}; }
};

}  // namespace v1

}  // namespace myna
