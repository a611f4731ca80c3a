#include "apps/data/pairing.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "apps/data/catalog.h"
#include "apps/data/clock.h"
#include "apps/data/provenance.h"
#include "core/formatted.h"

namespace myna {
namespace {

std::string StemOf(const DataSource& source) { return source.path.stem().string(); }

// Returns the digits in a file's name, without leading zeros.
std::string NumberOf(const DataSource& source) {
  std::string digits = StemOf(source);
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  while (digits.size() > 1 && digits[0] == '0') digits.erase(0, 1);
  return digits;
}

// Returns a column as text that is equal where the cells are, however a number was stored.
std::vector<std::string> CellsOf(const Sheet& sheet, const Pick& pick) {
  const Series& series = sheet.series[pick.series];
  Table<> numbers(series.rows, series.width);
  try {
    series.read(0, numbers.span());
  } catch (const UnreadableError&) {
    if (!series.labels) throw;
    return series.labels();
  }
  std::vector<std::string> cells;
  cells.reserve(series.rows);
  for (int64_t r = 0; r < series.rows; ++r) {
    const double value = numbers[r][pick.column];
    if (std::isnan(value)) {
      cells.push_back(series.text ? series.text(r) : "");
    } else {
      cells.push_back(value == std::floor(value) ? Formatted("{:.0f}", value + 0.0)
                                                 : Formatted("{}", static_cast<float>(value)));
    }
  }
  return cells;
}

std::string PlaceOf(const Series& series, const DataSource& source, int64_t row) {
  return RowPlaces{.sheet = source.path.string(), .place = series.place}.Of(row);
}

void CompareClocks(std::span<const Series> own, std::span<const Series> apart, int64_t rows,
                   const DataSource& observed, const DataSource& acted,
                   std::vector<std::string>& notes) {
  const std::optional<Clock> first = Clock::In(own, rows);
  const std::optional<Clock> second = Clock::In(apart, rows);
  if (!first || !second) return;
  const double period = first->Period().value_or(0);
  const bool namesakes = first->name == second->name;
  // One may count steps and the other seconds.
  if (!namesakes && std::abs(second->Period().value_or(0) - period) > 0.2 * period) return;
  std::vector<int64_t> differing;
  for (int64_t r = 0; r < rows; ++r) {
    if (std::abs(first->values[r] - second->values[r]) > period / 2) differing.push_back(r);
  }
  if (differing.empty()) return;
  const int64_t row = differing[0];
  const std::string message = Formatted(
      "{}: column {} differs by {:.6g} from {} in {}, and {} of the {} rows are over half a step "
      "apart. Rows are joined in order, so align the files by time first, or remove the column if "
      "only their clocks differ.",
      PlaceOf(apart[0], acted, row), second->name, second->values[row] - first->values[row],
      first->name, observed.path.string(), differing.size(), rows);
  if (namesakes && 2 * std::ssize(differing) > rows) throw InputError(message);
  notes.push_back(message);
}

}  // namespace

void CheckPairedFiles(const std::vector<DataSource>& observed, const std::vector<DataSource>& acted,
                      std::vector<std::string>& notes) {
  if (acted.size() != observed.size())
    throw InputError(
        Formatted("demonstrations.path names {} files, but demonstrations.actions_path names {}.",
                  observed.size(), acted.size()));
  std::set<std::string> stems;
  for (const DataSource& source : observed) stems.insert(StemOf(source));
  const auto has_namesake = [&](const DataSource& source) {
    return stems.contains(StemOf(source));
  };
  const bool by_name = std::ranges::any_of(acted, has_namesake);
  std::string doubt;
  for (size_t k = 0; k < observed.size(); ++k) {
    if (StemOf(observed[k]) == StemOf(acted[k])) continue;
    const std::string pair = Formatted("Files are paired in order, which puts {} with {}",
                                       observed[k].path.string(), acted[k].path.string());
    if (has_namesake(acted[k]))
      throw InputError(pair + ", though another has that name. Is a file missing?");
    if (doubt.empty() && observed.size() > 1 &&
        (by_name || NumberOf(observed[k]) != NumberOf(acted[k])))
      doubt = pair + ". Check that they are one recording.";
  }
  if (!doubt.empty()) notes.push_back(doubt);
}

void CheckPairedRows(const Sheet& sheet, int own_series, const Roles& roles,
                     const DataSource& observed, const DataSource& acted,
                     std::vector<std::string>& notes) {
  for (const auto& [own, apart] : roles.shared) {
    const std::vector<std::string> first = CellsOf(sheet, own);
    const std::vector<std::string> second = CellsOf(sheet, apart);
    const auto [a, b] = std::ranges::mismatch(first, second);
    if (a == first.end() || b == second.end()) continue;
    throw InputError(Formatted(
        R"({}: column {} is "{}", but "{}" in {}. Rows are joined in order, so both files must )"
        "hold the same steps in the same order.",
        PlaceOf(sheet.series[apart.series], acted, b - second.begin()), apart.name, Printable(*b),
        Printable(*a), observed.path.string()));
  }
  if (roles.actions.empty()) return;
  const std::span<const Series> all(sheet.series);
  CompareClocks(all.first(own_series), all.subspan(own_series), all[roles.actions[0].series].rows,
                observed, acted, notes);
}

}  // namespace myna
