#pragma once

#include <string_view>

#include "core/matrix.h"

namespace myna {
inline namespace v1 {

/// The capability of a system whose field "state" obeys x' = f(x) + g(x) u.
class ControlAffine {
 public:
  static constexpr std::string_view kDescription = "control-affine dynamics x' = f(x) + g(x) u";

  virtual ~ControlAffine() = default;

  /// Whether g(x) is square and diagonal at every x.
  virtual bool diagonal_gain() const = 0;
  /// Writes g(x), states by actions; or, if it is diagonal, its diagonal as a single row.
  virtual void Gain(VectorView x, MatrixSpan g) const = 0;
};

}  // namespace v1
}  // namespace myna
