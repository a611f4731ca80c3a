#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/learner.h"
#include "core/schema.h"
#include "plugins/common/supervised/blend.h"
#include "plugins/common/supervised/objective.h"

namespace myna {

/// Constraint (4.1b) of the stability paper, in each form of its section 5.1.
class TrustRegion final : public Term {
 public:
  enum class Form : uint8_t { kWarmStart, kBall, kExplicit };

  struct Options {
    Form form = Form::kWarmStart;
    std::optional<double> radius;

    void Declare(Schema& schema);
  };

  TrustRegion(Options& options, const Samples& samples);

  /// Centres the region for a new fit, which starts from these parameters.
  void Begin(const Blend& blend, std::vector<float> parameters);
  /// Returns how far the fitted network lies from the centre, and how far it may.
  Figures Measure(const Policy& network, const std::vector<float>& parameters) const;

  double Add(Tile& tile) const override;
  void AfterStep(std::span<const int> rows, std::span<float> parameters) override;

  void Save(Archive out) const;
  void Load(const Archive& in);

 private:
  bool pulls() const { return rolled_.rows() > 0; }

  Options options_;
  const Samples& samples_;
  double radius_ = 0;  // Of this fit; infinite where there is no constraint.
  double multiplier_ = 0;
  double weight_ = 0;
  Table<float> centre_;  // The ball's, as a column.
  Table<float> rolled_;  // π_roll, where the explicit constraint differs from the loss itself.
  mutable std::vector<double> distances_;  // Each tile's sum in this step, at its first row.
};

}  // namespace myna
