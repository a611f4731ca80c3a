#pragma once

#include <vector>

#include "apps/runner/demonstration_source.h"
#include "core/component.h"

namespace myna {

/// Episodes that the expert plays.
class Recording final : public DemonstrationSource {
 public:
  /// @throws InputError for an invalid option, or if there is no expert.
  Recording(const Config& config, const Context& context);

  Outline outline() const override { return {.episodes = count_, .held_out = held_out_count_}; }
  const std::vector<Trajectory>& episodes() override;
  const std::vector<Trajectory>& held_out() override;

  Config config() const override { return config_; }

 private:
  const std::vector<Trajectory>& Play(std::string_view purpose, int count,
                                      std::vector<Trajectory>& episodes) const;

  Context context_;
  int count_ = 500;
  int held_out_count_ = 500;
  Config config_;
  std::vector<Trajectory> episodes_;
  std::vector<Trajectory> held_out_;
};

}  // namespace myna
