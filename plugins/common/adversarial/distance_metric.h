#pragma once

#include <memory>
#include <optional>

#include "core/metric.h"
#include "core/schema.h"
#include "plugins/common/adversarial/visit_table.h"

namespace myna {

/// A metric of R-distances, in a reward class that it fits afresh.
class DistanceMetric : public LoopMetric {
 public:
  struct Options {
    Config reward = Config::Named("fourier");
    double kappa = 1;

    void Declare(Schema& schema) {
      schema.Add("reward", reward, "The class R.");
      schema.Add("kappa", kappa, "The bound on the norm of its parameters.").Above(0);
    }
  };

  bool compares() const final { return true; }

 protected:
  DistanceMetric(Options& options, const Context& context);

  const Context& context() const { return context_; }
  double kappa() const { return options_.kappa; }
  VisitTable VisitsOf(std::span<const Trajectory> episodes) const;
  /// Returns nothing if an episode diverges.
  std::optional<VisitTable> Play(const Driver& driver, const Episodes& episodes) const;
  /// Returns the class, on inputs that are standardised by these visits.
  std::unique_ptr<Reward> ClassFor(const VisitTable& reference) const;
  static Config Diverged();

 private:
  const Origin& SharedOrigin() const;

  Context context_;
  Options options_;
  mutable std::optional<Origin> origin_;
};

}  // namespace myna
