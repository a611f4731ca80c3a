#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/data/provenance.h"
#include "core/dataset.h"
#include "core/format.h"

namespace myna {

/// The empty rows that a format skipped. It gives them as a series `myna_gaps`, which is 1 on the
/// row after each, and whose places are those of the empty rows.
class Gaps {
 public:
  /// Takes that series out of the document, if it has one.
  void TakeFrom(Document& document, const DataSource& source);
  /// Notes those that lie inside an episode, from episode `first` on.
  void Note(Dataset& data, const std::vector<Provenance>& origins, size_t first) const;

 private:
  std::vector<int64_t> rows_;
  RowPlaces places_;
};

}  // namespace myna
