#include "apps/data/gaps.h"

#include <algorithm>

#include "core/formatted.h"

namespace myna {

void Gaps::TakeFrom(Document& document, const DataSource& source) {
  if (document.sheets.size() != 1) return;
  std::vector<Series>& all = document.sheets[0].series;
  const auto found = std::ranges::find(all, "myna_gaps", &Series::name);
  if (found == all.end() || found->width != 1) return;
  Table<> flags(found->rows, 1);
  found->read(0, flags.span());
  for (int64_t row = 0; row < found->rows; ++row) {
    if (flags[row][0] == 1) rows_.push_back(row);
  }
  places_ = {.sheet = source.path.string(), .place = found->place};
  all.erase(found);
}

void Gaps::Note(Dataset& data, const std::vector<Provenance>& origins, size_t first) const {
  std::vector<int64_t> inside;
  for (size_t e = first; e < origins.size(); ++e) {
    const int64_t start = origins[e].first_row;
    int64_t end = start + data.episodes[e].observations.rows();
    if (e + 1 < origins.size() && origins[e + 1].first_row > start)
      end = std::min(end, origins[e + 1].first_row);
    inside.insert(inside.end(), std::ranges::upper_bound(rows_, start),
                  std::ranges::lower_bound(rows_, end));
  }
  if (inside.empty()) return;
  data.notes.push_back(Formatted(
      "{}: an empty row inside an episode was skipped{}. If a step was lost there, or an episode "
      "ends there, mark the rows after it as another episode.",
      places_.Of(inside[0]),
      inside.size() > 1 ? Formatted(", and so were {} more", inside.size() - 1) : ""));
}

}  // namespace myna
