#include "apps/data/units.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>

#include "apps/data/catalog.h"
#include "core/formatted.h"

namespace myna {
namespace {

// Returns one spelling of a unit, which is empty if the cell states none. Case matters: mW, MW.
std::string Canonical(std::string unit) {
  constexpr std::array<std::pair<const char*, const char*>, 20> kSpellings{
      {{"°", "deg"},      {"degrees", "deg"}, {"degree", "deg"}, {"radians", "rad"},
       {"radian", "rad"}, {"seconds", "s"},   {"second", "s"},   {"sec", "s"},
       {"meters", "m"},   {"metres", "m"},    {"meter", "m"},    {"metre", "m"},
       {"volts", "V"},    {"percent", "%"},   {"rpm", "rpm"},    {"degC", "C"},
       {"degF", "F"},     {"µ", "u"},         {"²", "2"},        {"·", ""}}};
  std::erase_if(
      unit, [](char c) { return std::string_view("[]() *.^_").find(c) != std::string_view::npos; });
  for (const auto& [spelling, usual] : kSpellings) boost::ireplace_all(unit, spelling, usual);
  return unit == "-" ? "" : unit;
}

}  // namespace

void Units::TakeFrom(Document& document, const DataSource& source) {
  if (document.sheets.size() != 1) return;
  std::vector<Series>& all = document.sheets[0].series;
  const auto found = std::ranges::find(all, "myna_units", &Series::name);
  if (found == all.end() || found->rows != 0 || !found->labels) return;
  const std::vector<std::string> units = found->labels();
  for (size_t j = 0; j < std::min(units.size(), found->columns.size()); ++j) {
    if (!Canonical(units[j]).empty())
      by_column_[boost::to_lower_copy(found->columns[j])] = {.unit = units[j],
                                                             .file = source.path.string()};
  }
  all.erase(found);
}

void Units::Adopt(const Units& file, const Roles& roles) {
  for (const Pick& pick : roles.All()) {
    const auto stated = file.by_column_.find(boost::to_lower_copy(pick.key));
    if (stated == file.by_column_.end()) continue;
    const Stated& now = stated->second;
    const Stated& before = by_column_.insert(*stated).first->second;
    if (Canonical(now.unit) != Canonical(before.unit))
      throw InputError(
          Formatted("{} has column {} in {}, but {} has it in {}. Convert them to one unit first.",
                    now.file, pick.name, Printable(now.unit), before.file, Printable(before.unit)));
  }
}

}  // namespace myna
