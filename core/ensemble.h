#pragma once

#include <memory>
#include <string_view>

#include "core/policy.h"

namespace myna {
inline namespace v1 {

/// The capability of a policy that is a weighted mean of others.
class Ensemble {
 public:
  static constexpr std::string_view kDescription = "members that it can add to";

  virtual ~Ensemble() = default;

  /// Becomes (1 − share) · itself + share · member, for a share in (0, 1]. It may drop a member
  /// whose weight no longer matters.
  virtual void Blend(std::unique_ptr<Policy> member, double share) = 0;
};

}  // namespace v1
}  // namespace myna
