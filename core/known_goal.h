#pragma once

#include <string_view>
#include <vector>

namespace myna {
inline namespace v1 {

/// The capability of a system that says where it should come to rest. For other systems that is
/// found from the expert, or from the reward.
class KnownGoal {
 public:
  static constexpr std::string_view kDescription = "a goal";

  virtual ~KnownGoal() = default;

  /// Returns a value of the field "state".
  virtual std::vector<double> goal_state() const = 0;
};

}  // namespace v1
}  // namespace myna
