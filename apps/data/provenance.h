#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/formatted.h"

namespace myna {

/// Says where the rows of a series are, for messages.
struct RowPlaces {
  std::string sheet;  ///< The file, and the episode if the file names that.
  std::function<std::string(int64_t row)> place;

  std::string Of(int64_t row) const {
    return Formatted("{}, {}", sheet, place ? place(row) : Formatted("row {}", row));
  }
};

/// Where an episode was read from.
struct Provenance {
  std::shared_ptr<const RowPlaces> observations;
  std::shared_ptr<const RowPlaces> actions;
  int64_t first_row;
  bool rewarded;
};

}  // namespace myna
