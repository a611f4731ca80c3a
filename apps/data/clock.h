// A column that counts steps or time. No policy sees it, but it shows the rows' order and rate.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"

namespace myna {

bool IsClockName(std::string_view name);

struct Clock {
  /// Returns the first among some series that has `rows` numbers, durations, or dates and times as
  /// in ISO 8601.
  static std::optional<Clock> In(std::span<const Series> all, int64_t rows);

  /// Returns the rows after which it falls back to its first value, if it never falls otherwise.
  std::vector<int64_t> Restarts() const;
  /// Returns the first row of a range at which it falls.
  std::optional<int64_t> FirstFall(int64_t first, int64_t end) const;
  /// Returns its usual rise in a row, if it rises.
  std::optional<double> Period() const;

  std::string name;
  std::vector<double> values;
};

}  // namespace myna
