#pragma once

#include <string_view>

#include "core/space.h"

namespace myna {

/// A limit counts as broken once it is passed by more than this share, as Excess measures it.
inline constexpr double kLimitTolerance = 0.02;

/// Returns the largest share by which a state passes a limit, or 0. The share is of the distance to
/// that limit from the run's goal; or of a twentieth of the way from its start to there, if that is
/// more.
double Excess(const Space& limits, VectorView state, VectorView goal, VectorView start);

inline namespace v1 {

/// The capability of a system or an expert that has limits on the field "state". Nothing enforces
/// them on a policy, so evaluations count how often it breaks them.
class StateLimits {
 public:
  static constexpr std::string_view kDescription = "limits on the state";

  virtual ~StateLimits() = default;

  virtual Space state_limits() const = 0;
};

}  // namespace v1

struct Context;

/// Returns the tighter of the system's and the expert's limits on a state of this size.
Space StateLimitsOf(const Context& context, int size);

}  // namespace myna
