#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/certificate.h"
#include "core/learner.h"
#include "core/schema.h"
#include "plugins/common/control/model.h"
#include "plugins/common/supervised/blend.h"
#include "plugins/common/supervised/hinge.h"
#include "plugins/common/supervised/objective.h"

namespace myna {

/// Constraint (4.1c) of the stability paper: under the blended policy π_next, the certificate must
/// decrease from each sample. The term is  multiplier · max(0, √V(x', y') − rate √V(x, y)).
///
/// The embedding of the next state is linearised in the action, about the expert's. That is exact
/// for a quadratic certificate on a control-affine system, and otherwise as good as the imitation
/// is.
class StabilityConstraint final : public Term {
 public:
  enum class Method : uint8_t { kPenalty, kDualAscent };

  struct Options {
    std::optional<Config> certificate;
    Method method = Method::kPenalty;
    double penalty = 100;

    void Declare(Schema& schema);
  };

  /// `options.certificate` is set, and is resolved in place.
  StabilityConstraint(Options& options, const Context& context);

  const Certificate& certificate() const { return *certificate_; }
  const Model& model() const { return model_; }
  double BytesPerSample() const;

  /// Fits a learned certificate, if it is new or joint, and linearises it on the samples. Model
  /// steps are added to the cost.
  void Begin(const Samples& samples, const Blend& blend, const Policy& network, Cost& cost);
  /// Carries on with the same samples and blend. `cost` grows only if the certificate is joint.
  void Continue(const Samples& samples, const Blend& blend, const Policy& network, Cost& cost);
  /// Returns the violation that remains, by the certificate itself and with actions clipped.
  Figures Measure(const Samples& samples, const Blend& blend, const Policy& network) const;

  double Add(Tile& tile) const override {
    return multiplier_ / unit_ * hinge_->Add(tile, static_cast<float>(multiplier_ / unit_));
  }
  void AfterStep(std::span<const int> rows, std::span<float> parameters) override;

  void Save(Archive out) const;
  void Load(const Archive& in);

 private:
  Table<> NextUnder(const Samples& samples, const Blend& blend, const Policy& network) const;
  void Linearize(const Samples& samples, const Blend& blend);

  Method method_;
  Model model_;
  StartRegion region_;
  std::unique_ptr<Certificate> certificate_;
  LearnedCertificate* learned_;
  double multiplier_;
  double unit_ = 1;  // Of √V, which puts it on the scale of a loss that is in spreads.
  int group_ = 1;
  std::optional<NormHinge> hinge_;
};

}  // namespace myna
