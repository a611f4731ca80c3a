#pragma once

#include <vector>

#include "core/trajectory.h"

namespace myna {

/// Episodes to imitate, in the form that a Dataset has them, but with every ending known where
/// there is a system. They are fetched when first asked for, and are the same every time.
class Demonstrations {
 public:
  struct Outline {
    int episodes;  ///< To train on.
    int held_out;
    bool actions = true;  ///< Whether they have any.
  };

  virtual ~Demonstrations() = default;

  /// Known without fetching them.
  virtual Outline outline() const = 0;
  /// Their `actions` are the demonstrator's, and may lie outside the limits.
  virtual const std::vector<Trajectory>& episodes() = 0;
  /// More of the same, which no learner may train on.
  virtual const std::vector<Trajectory>& held_out() = 0;

  /// Context::RequireDemonstrations calls this, so that those that nothing uses can be refused.
  void Claim() { ++claims_; }
  int claims() const { return claims_; }

 private:
  int claims_ = 0;
};

}  // namespace myna
