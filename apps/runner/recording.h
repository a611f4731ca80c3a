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

  void Claim() override { ++claims_; }
  const std::vector<Trajectory>& episodes() override;
  const std::vector<Trajectory>& held_out() override;

  int claims() const { return claims_; }
  /// Returns every option, resolved.
  const Config& config() const { return config_; }

 private:
  const std::vector<Trajectory>& Play(std::string_view purpose, int count,
                                      std::vector<Trajectory>& episodes) const;

  Context context_;
  int count_ = 500;
  int held_out_count_ = 500;
  Config config_;
  int claims_ = 0;
  std::vector<Trajectory> episodes_;
  std::vector<Trajectory> held_out_;
};

}  // namespace myna
