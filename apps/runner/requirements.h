#pragma once

#include <string>
#include <vector>

#include "apps/runner/json.h"

namespace myna {

/// Bounds on figures, each written `KEY <= NUMBER` or `KEY >= NUMBER` for a dotted key of some
/// JSON.
class Requirements {
 public:
  /// @throws InputError for a text of another form.
  explicit Requirements(const std::vector<std::string>& texts);

  /// Returns a sentence for each that fails. True counts as 1, and a figure that is null fails.
  /// @throws InputError if a key names no figure.
  std::vector<std::string> Failures(const Json& json) const;

 private:
  struct Bound {
    std::string key;
    bool at_most;
    double number;
  };

  std::vector<Bound> bounds_;
};

}  // namespace myna
