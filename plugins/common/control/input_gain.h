#pragma once

#include <string_view>

#include "core/control_affine.h"
#include "core/system.h"

namespace myna {

/// The matrix g(x) through which an action moves a control-affine system, stored in a flat row so
/// that it can be kept beside a sample.
class InputGain {
 public:
  /// @throws MismatchError, ending in `remedy`, if the context's system is not control-affine.
  InputGain(const Context& context, std::string_view remedy);

  /// The numbers in one stored g(x).
  int size() const { return (diagonal_ ? 1 : state_.size) * actions_; }
  /// Writes g(x), where x is part of `state`, a row of all the system's fields.
  void Write(VectorView state, double* gain) const;

  /// Returns ‖g e‖², and writes gᵀg e, which is half its gradient by e.
  template <class T>
  T SquaredNorm(const T* gain, const Column<const T>& e, Column<T> pulled_back) const {
    if (diagonal_) {
      pulled_back = Column<const T>(gain, actions_).cwiseAbs2().cwiseProduct(e);
      return pulled_back.dot(e);
    }
    const Rows<const T> g(gain, state_.size, actions_);
    T sum = 0;
    pulled_back.setZero();
    for (int i = 0; i < state_.size; ++i) {
      const T moved = g[i].dot(e);
      sum += moved * moved;
      pulled_back += moved * g[i];
    }
    return sum;
  }

 private:
  const ControlAffine& dynamics_;
  Columns state_;
  int actions_;
  bool diagonal_;
};

}  // namespace myna
