// Whether a result shows a policy that works.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "apps/runner/json.h"
#include "apps/runner/tally.h"

namespace myna {

/// One metric for the policy, for what it imitates, and for random actions. NaN where there is
/// none.
struct Comparison {
  std::string metric{};
  bool higher_is_better = false;
  bool is_distance_from_expert = false;
  double own = NAN;
  double reference = NAN;
  double random = NAN;
  double reference_beside_random = NAN;  ///< On the same few episodes, if it played those.
  std::string whose = "the expert's";
  double doubt = 0;  ///< The reference's standard error, if it is from other starts.
  int steps = 0;     ///< That the returns are summed over, if not whole episodes.
  bool random_blew_up = false;
  Tally own_tally{};
  Tally reference_tally{};

  bool ReferenceBeatsRandom() const {
    const double theirs = std::isnan(reference_beside_random) ? reference : reference_beside_random;
    return !(higher_is_better ? theirs <= random : theirs >= random);
  }
  /// From 0 for random actions to 1 for the reference.
  double Score() const { return (own - random) / (reference - random); }
};

/// Chooses the result's most telling episode metric: the return; or else one by which the expert is
/// measured too; or else any.
Comparison Compare(const Json& result);

struct Verdict {
  std::string sentence;
  std::vector<std::string> faults;  ///< A warning for each thing that is wrong.
};

Verdict Judge(const Json& result, const Comparison& comparison);

}  // namespace myna
