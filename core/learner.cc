#include "core/learner.h"

#include <algorithm>
#include <cmath>

#include "core/formatted.h"

namespace myna {

void Cost::Save(Archive out) const {
  for (const auto& [name, count] : Counts()) out.PutInteger(name, this->*count);
}

void Cost::Load(const Archive& in) {
  for (const auto& [name, count] : Counts()) this->*count = in.GetInteger(name);
}

double FigureNamed(const Figures& figures, std::string_view name) {
  const auto found = std::ranges::find(figures, name, &Figures::value_type::first);
  return found != figures.end() ? found->second : std::nan("");
}

void SaveFigures(const Figures& figures, Archive out) {
  out.PutInteger("count", std::ssize(figures));
  for (size_t i = 0; i < figures.size(); ++i) {
    out.PutText(Formatted("{}.name", i), figures[i].first);
    out.PutNumber(Formatted("{}.value", i), figures[i].second);
  }
}

Figures LoadFigures(const Archive& in) {
  Figures figures;
  for (int64_t i = 0; i < in.GetInteger("count"); ++i) {
    figures.emplace_back(in.GetText(Formatted("{}.name", i)),
                         in.GetNumber(Formatted("{}.value", i)));
  }
  return figures;
}

}  // namespace myna
