#pragma once

#include <string_view>

#include "core/learner.h"

namespace myna {

inline namespace v1 {

/// The capability of an expert that must work before it can label, as one that is trained does. The
/// runner iterates it as it would a learner, and keeps what it saves beside the run and in the
/// policy file. Until then, Expert::Start throws a MismatchError.
class Preparation {
 public:
  static constexpr std::string_view kDescription = "work to do before it labels";

  virtual ~Preparation() = default;

  /// As Learner's.
  virtual Figures Iterate() = 0;
  virtual double progress() const = 0;
};

}  // namespace v1

}  // namespace myna
