#pragma once

#include <string_view>
#include <vector>

namespace myna {
inline namespace v1 {

/// The capability of a policy over real actions whose spread can be learned.
class GaussianHead {
 public:
  static constexpr std::string_view kDescription = "a spread of actions that it can learn";

  virtual ~GaussianHead() = default;

  /// Sets what Policy::deviations returns.
  virtual void SetDeviations(std::vector<float> deviations) = 0;
  /// The spread of each action in the data that the policy was calibrated on. Empty if not known.
  virtual std::vector<float> action_spreads() const { return {}; }
};

}  // namespace v1
}  // namespace myna
