#include "plugins/formats/csv/notation.h"

#include <algorithm>
#include <string>

#include "core/number_text.h"

namespace myna {
namespace {

constexpr std::string_view kMinus = "\u2212";

char OtherThan(char mark) { return mark == '.' ? ',' : '.'; }

size_t LeadingDigits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

// Reads a number whose thousands are parted by the other mark, a space or an apostrophe.
std::optional<double> ParseGrouped(std::string_view cell, char mark) {
  const size_t sign = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
  const size_t lead = LeadingDigits(cell.substr(sign));
  if (lead == 0 || lead > 3 || cell[sign] == '0') return std::nullopt;
  const char other = OtherThan(mark);
  for (const std::string_view gap : std::initializer_list<std::string_view>{
           {&other, 1}, " ", "'", "\u2019", "\u00a0", "\u202f"}) {
    std::string_view rest = cell.substr(sign + lead);
    if (!rest.starts_with(gap)) continue;
    std::string plain(cell.substr(0, sign + lead));
    for (; rest.starts_with(gap); rest.remove_prefix(gap.size() + 3)) {
      if (LeadingDigits(rest.substr(gap.size())) != 3) return std::nullopt;
      plain += rest.substr(gap.size(), 3);
    }
    return ParseNumber(plain.append(rest), mark);
  }
  return std::nullopt;
}

std::optional<double> ParseAny(std::string_view cell, char mark) {
  if (cell.starts_with(kMinus))
    return ParseAny("-" + std::string(cell.substr(kMinus.size())), mark);
  const std::optional<double> plain = ParseNumber(cell, mark);
  return plain ? plain : ParseGrouped(cell, mark);
}

}  // namespace

bool IsNumber(std::string_view cell) { return ParseAny(cell, '.') || ParseAny(cell, ','); }

Notation::Notation(char separator, std::optional<char> given)
    : separator_(separator), given_(given), settled_(given) {}

void Notation::Observe(size_t column, std::string_view cell) {
  const std::optional<double> with_point = ParseAny(cell, '.');
  const std::optional<double> with_comma = ParseAny(cell, ',');
  if (with_point && with_comma) {
    (*with_point == *with_comma ? whole_ : doubtful_).insert(column);
    mixed_ = mixed_ || (whole_.contains(column) && doubtful_.contains(column));
  } else if (with_point || with_comma) {
    ++(with_point ? points_ : commas_);
    grouped_ = grouped_ || cell.find(with_point ? ',' : '.') != std::string_view::npos;
  }
}

std::optional<char> Notation::mark() const {
  if (settled_) return settled_;
  if (commas_ > points_) return ',';
  return points_ > 0 ? std::optional('.') : std::nullopt;
}

// Spreadsheets that part thousands with points write semicolons or tabs. Several columns that all
// have three decimals come from a fixed format.
bool Notation::DoubtsPoints() const {
  return separator_ == ';' || (separator_ != ',' && mixed_) ||
         (separator_ == '\t' && doubtful_.size() == 1);
}

std::optional<double> Notation::Parse(std::string_view cell) const {
  if (cell.starts_with(kMinus)) return Parse("-" + std::string(cell.substr(kMinus.size())));
  const std::optional<char> known = mark();
  const char decimal = known.value_or('.');
  if (!known && DoubtsPoints() && cell.find('.') != std::string_view::npos) return std::nullopt;
  if (const std::optional<double> plain = ParseNumber(cell, decimal)) return plain;
  const bool doubtful = ParseNumber(cell, OtherThan(decimal)).has_value();
  return doubtful && !given_ && !grouped_ ? std::nullopt : ParseGrouped(cell, decimal);
}

}  // namespace myna
