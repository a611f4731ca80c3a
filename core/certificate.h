#pragma once

#include <string_view>
#include <vector>

#include "core/component.h"
#include "core/matrix.h"

namespace myna {

/// A candidate incremental Lyapunov function on the field "state", in the form
///   V(x, y) = ‖z(x) − z(y)‖²,
/// with the decrease condition  √V(x', y') ≤ rate · √V(x, y)  along the closed loop. A plugin gives
/// only the embedding z; callers take its derivatives by differences.
class Certificate : public Component {
 public:
  static constexpr Kind kKind{.name = "certificate", .folder = "certificates"};

  /// The size of z.
  virtual int size() const = 0;
  /// Thread-safe. A row's result never depends on the other rows.
  virtual void Embed(MatrixView x, MatrixSpan z) const = 0;
  virtual double rate() const = 0;
  /// Whether y is a neighbour of x. If not, y is rest_state().
  virtual bool incremental() const = 0;
  /// The equilibrium at which V is zero. Empty for the origin.
  virtual std::vector<double> rest_state() const { return {}; }
};

inline namespace v1 {

/// The capability of a certificate that is learned from a closed loop.
class LearnedCertificate {
 public:
  static constexpr std::string_view kDescription = "parameters to learn";

  virtual ~LearnedCertificate() = default;

  virtual bool fitted() const = 0;
  /// Whether it should be refitted to the learner's loop as that changes, and not only the
  /// expert's.
  virtual bool joint() const = 0;
  /// Moves toward the decrease condition, and returns the share of pairs that still fail it. The
  /// loop takes each row of `x` to that row of `next`, and rows 2i and 2i + 1 are neighbours.
  virtual double Fit(MatrixView x, MatrixView next) = 0;
};

}  // namespace v1
}  // namespace myna
