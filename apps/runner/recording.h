#pragma once

#include <vector>

#include "core/component.h"
#include "core/demonstrations.h"

namespace myna {

/// The table [demonstrations]: episodes that the expert plays.
class Recording final : public Demonstrations {
 public:
  /// @throws InputError for an invalid option, or if there is no expert.
  Recording(const Config& config, const Context& context);

  void Claim() override { claimed_ = true; }
  const std::vector<Trajectory>& episodes() override;

  bool claimed() const { return claimed_; }
  /// Returns every option, resolved.
  const Config& config() const { return config_; }

 private:
  Context context_;
  int count_ = 500;
  Config config_;
  bool claimed_ = false;
  std::vector<Trajectory> episodes_;
};

}  // namespace myna
