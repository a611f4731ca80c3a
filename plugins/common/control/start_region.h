#pragma once

#include <string_view>
#include <vector>

#include "core/system.h"

namespace myna {

/// Where episodes begin. It moves and stretches with the user's zeros and units, so whatever is
/// measured against it does not depend on them.
struct StartRegion {
  std::vector<double> middle;   ///< The start whose every random draw is the middle one.
  std::vector<double> spreads;  ///< The root mean square about that. It may be 0.
};

StartRegion MeasureStarts(const System& system, const Columns& field);

/// Returns each column's root mean square about `centre`.
std::vector<double> SpreadsAbout(MatrixView rows, VectorView centre);

inline namespace v1 {

/// The capability of a system that knows the spreads of its starts, so that they need no sampling.
class KnownSpreads {
 public:
  static constexpr std::string_view kDescription = "known spreads of its starts";

  virtual ~KnownSpreads() = default;

  /// Of its first field.
  virtual std::vector<double> start_spreads() const = 0;
};

}  // namespace v1
}  // namespace myna
