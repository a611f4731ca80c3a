// Definition 3.2 of the stability paper, measured for the loop x' = F(x) + u, and with
// Ψ = (1, 1, a₁, 1, 1, ζ, γ) as its Assumption 4.2 has it:
//   Σₜ min(‖Δₜ‖, ‖Δₜ‖^a₁) ≤ ζ ‖ξ₁ − ξ₂‖ + γ Σₜ ‖uₜ‖.
// The norm is ClosedLoop::Norm, so that units do not matter.
#pragma once

#include <optional>

#include "core/schema.h"
#include "plugins/common/stability/probing_metric.h"

namespace myna {

struct Gains {
  double exponent;  ///< a₁.
  double zeta;
  double gamma;
};

/// Returns a₁. Near the equilibrium, where a loop forgets most slowly, a deviation δ shrinks at a
/// rate proportional to δ^(a₁ − 1); this fits that power over a range of δ. It is 1 where too few
/// deviations shrink to tell, which makes the gains the plain sums.
double FitExponent(const ClosedLoop& loop, Random random);

/// Returns pairs of starts, in rows 2i and 2i + 1, from a thousandth of a typical start apart to a
/// whole one. Half lie near a test start, and half near the equilibrium.
Table<> NearbyStarts(const ClosedLoop& loop, const Episodes& episodes, int pairs, Random random);

/// Returns gains with which the inequality holds, over the system's horizon, on every pair of
/// trajectories tried. The true gains can only be larger.
Gains MeasureGains(const ClosedLoop& loop, const Episodes& episodes);

/// The options of a metric that builds on the expert's a₁ and γ.
struct ExpertGainOptions {
  std::optional<double> exponent;
  std::optional<double> gamma;

  void Declare(Schema& schema);
  /// Measures whichever was not given.
  Gains Resolve(const ClosedLoop& expert, const Episodes& episodes) const;
};

}  // namespace myna
