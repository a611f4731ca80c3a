#include "apps/data/clock.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <regex>

#include "core/number_text.h"

namespace myna {
namespace {

// Returns the seconds by which +02:00, -0330 or +02 is ahead of UTC, and 0 for other text.
double OffsetIn(std::string_view zone) {
  const size_t sign = zone.find_first_of("+-");
  if (sign == std::string_view::npos) return 0;
  const std::string_view digits = zone.substr(sign + 1, 5);
  const double hours = ParseNumber(digits.substr(0, 2)).value_or(0);
  const double minutes =
      digits.size() < 4 ? 0 : ParseNumber(digits.substr(digits[2] == ':' ? 3 : 2, 2)).value_or(0);
  return (zone[sign] == '-' ? -60 : 60) * ((60 * hours) + minutes);
}

// Returns the seconds in 2024-03-01 12:30:05.25+01:00, in its date or time alone, or in a duration
// such as 2 days 3:00:05, and otherwise NaN.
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
  } else if (const size_t days = text.find(" day"); days != std::string_view::npos) {
    seconds = 86400 * field(0, days);
    text.remove_prefix(std::min(text.find_first_of("0123456789", days), text.size()));
    if (text.empty()) return seconds;
  }
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos || text.size() < colon + 6 || text[colon + 3] != ':')
    return std::nan("");
  const size_t zone = std::min(text.find_first_of("Z+- ", colon), text.size());
  return seconds - OffsetIn(text.substr(zone)) + (3600 * field(0, colon)) +
         (60 * field(colon + 1, 2)) + field(colon + 4, zone - colon - 4);
}

}  // namespace

bool IsClockName(std::string_view name) {
  static const std::regex kClock(
      R"((t|time|timestamp|timestep|datetime|step|frame_index))"
      R"(([ _/(\[]+([mun]?s|[mun]?secs?|(milli|micro|nano)?seconds?|µs|min|minutes|h|hours)[)\]]?)?)",
      std::regex::icase);
  std::match_results<std::string_view::const_iterator> parts;
  return name.size() < 40 && std::regex_match(name.begin(), name.end(), parts, kClock) &&
         parts[1] != "T";  // A temperature, as a rule.
}

std::optional<Clock> Clock::In(std::span<const Series> all, int64_t rows) {
  for (const Series& series : all) {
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
