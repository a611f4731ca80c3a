#pragma once

#include <optional>
#include <vector>

#include "apps/runner/demonstration_source.h"
#include "core/component.h"
#include "core/dataset.h"

namespace myna {

/// Episodes from files. They are read, and checked against the system, as this is made.
class DemonstrationFiles final : public DemonstrationSource {
 public:
  /// @throws InputError if they cannot be read, or would mislead a learner.
  DemonstrationFiles(const Config& config, const Context& context);

  /// Returns those of the data. @throws InputError if they have no actions.
  const Spaces& spaces() const;

  Outline outline() const override;
  const std::vector<Trajectory>& episodes() override { return data_.episodes; }
  const std::vector<Trajectory>& held_out() override { return held_out_; }
  Config config() const override { return config_; }
  std::vector<std::string> notes() const override { return data_.notes; }
  std::vector<double> returns() const override { return returns_; }
  Config columns() const override;

 private:
  void HoldOut(double share, Random random);

  Config config_;
  Dataset data_;
  std::optional<Spaces> spaces_;
  std::vector<Trajectory> held_out_;
  std::vector<double> returns_;
};

}  // namespace myna
