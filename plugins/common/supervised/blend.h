#pragma once

#include "plugins/common/supervised/samples.h"

namespace myna {

/// Where a fit stands in Algorithm 1 of the stability paper. The data came from
///   π_roll = β π* + (1 − β) networks,
/// and the network π̄ that is being fitted will join the next policy as
///   π_next = [(1 − α) π_roll + α π̄ − w π*] / (1 − w),
/// where w is the expert's remaining share in the last round, and 0 before. The defaults are
/// behaviour cloning's.
struct Blend {
  const Table<>* networks = nullptr;  ///< Their action at each row, measured as the labels are.
  double expert_weight = 1;           ///< β.
  double alpha = 1;
  bool last = true;

  double removed() const { return last ? (1 - alpha) * expert_weight : 0; }  ///< w.
  /// The factor of π̄ in π_next.
  double share() const { return alpha / (1 - removed()); }

  /// Returns π_roll at each row of the samples.
  Table<float> Rolled(const Samples& samples) const {
    if (expert_weight == 1) return Table<float>(samples.labels());
    const auto beta = static_cast<float>(expert_weight);
    return Table<float>(beta * samples.labels() + (1 - beta) * networks->view().cast<float>());
  }

  /// Returns the rest of π_next, which does not depend on π̄.
  Table<> Fixed(const Samples& samples) const {
    return Table<>(((1 - alpha) * Rolled(samples).view().cast<double>() -
                    removed() * samples.labels().cast<double>()) /
                   (1 - removed()));
  }
};

}  // namespace myna
