#include "apps/data/clock.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

namespace myna {

bool IsClockName(std::string_view name) {
  return std::ranges::any_of(
             std::array{"t", "time", "time_s", "timestamp", "timestep", "step", "frame_index"},
             [&](const char* usual) { return boost::iequals(name, usual); }) &&
         name != "T";  // A temperature, as a rule.
}

std::optional<Clock> Clock::In(const Sheet& sheet, int64_t rows) {
  for (const Series& series : sheet.series) {
    if (!IsClockName(series.name) || series.width != 1 || series.rows != rows) continue;
    Clock clock{.name = series.name, .values = std::vector<double>(rows)};
    try {
      series.read(0, {clock.values.data(), 1, 1});
      if (std::isnan(clock.values[0])) continue;  // Such as a date.
      series.read(0, {clock.values.data(), rows, 1});
    } catch (const std::runtime_error&) {
      continue;  // Nobody chose it, so it need not be readable.
    }
    if (View(clock.values).allFinite()) return clock;
  }
  return std::nullopt;
}

std::vector<int64_t> Clock::Restarts() const {
  std::vector<int64_t> rows;
  for (int64_t r = 0; r + 1 < std::ssize(values); ++r) {
    if (values[r + 1] >= values[r]) continue;
    if (values[r + 1] != values[0]) return {};
    rows.push_back(r);
  }
  return rows;
}

std::optional<int64_t> Clock::FirstFall(int64_t first, int64_t end) const {
  const int64_t row =
      std::is_sorted_until(values.begin() + first, values.begin() + end) - values.begin();
  return row < end ? std::optional(row) : std::nullopt;
}

std::optional<double> Clock::Period() const {
  constexpr size_t kRows = 1000;
  std::vector<double> rises;
  for (size_t r = 1; r < std::min(values.size(), kRows); ++r) {
    if (values[r] > values[r - 1]) rises.push_back(values[r] - values[r - 1]);
  }
  if (rises.empty()) return std::nullopt;
  std::ranges::sort(rises);
  return rises[rises.size() / 2];
}

}  // namespace myna
