#include "apps/data/clock.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <chrono>
#include <cmath>

#include "core/number_text.h"

namespace myna {
namespace {

// Returns the seconds in 2024-03-01 12:30:05.25, or in its date or time alone, and otherwise NaN.
double SecondsIn(std::string_view text) {
  const auto field = [&](size_t first, size_t count) {
    return ParseNumber(text.substr(first, count)).value_or(std::nan(""));
  };
  double seconds = 0;
  if (text.size() >= 10 && text[4] == '-' && text[7] == '-') {
    if (!std::isfinite(field(0, 4) + field(5, 2) + field(8, 2))) return std::nan("");
    const std::chrono::sys_days date = std::chrono::year(static_cast<int>(field(0, 4))) /
                                       static_cast<int>(field(5, 2)) /
                                       static_cast<int>(field(8, 2));
    seconds = 86400.0 * static_cast<double>(date.time_since_epoch().count());
    if (text.size() == 10) return seconds;
    text.remove_prefix(11);
  }
  if (text.size() < 8 || text[2] != ':' || text[5] != ':') return std::nan("");
  text = text.substr(0, text.find_first_of("Z+- ", 8));
  return seconds + (3600 * field(0, 2)) + (60 * field(3, 2)) + field(6, text.size());
}

}  // namespace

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
      if (!std::isnan(clock.values[0])) {
        series.read(0, {clock.values.data(), rows, 1});
      } else if (series.text && !std::isnan(SecondsIn(series.text(0)))) {
        for (int64_t r = 0; r < rows; ++r) clock.values[r] = SecondsIn(series.text(r));
      }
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
