#pragma once

#include <algorithm>
#include <vector>

#include "core/reward.h"

namespace myna {

/// The parameters θ of a reward that is linear in some features. The last is the absorbing state's.
class LinearHead {
 public:
  explicit LinearHead(int features) : theta_(features + 1) {}

  VectorView weights() const { return {theta_.data(), std::ssize(theta_) - 1}; }

  /// Ascends  F(θ) = θ · gap − μ ‖θ‖² / 2  within ‖θ‖ ≤ κ, and returns a response that lacks only
  /// its rewards. `gap` is the expert's mean of the features less the learner's, over the rows
  /// alone; the features must be centred on the expert, so that the absorbing state can count as
  /// zero in them.
  Reward::Response Ascend(VectorView gap, double expert_absorbed, double absorbed,
                          const Ascent& ascent) {
    Eigen::VectorXd whole(theta_.size());
    whole << (1 - absorbed) * gap, expert_absorbed - absorbed;
    VectorSpan theta(theta_.data(), std::ssize(theta_));
    const auto project = [&](const Eigen::VectorXd& v) -> Eigen::VectorXd {
      return v * std::min(1.0, ascent.kappa / v.norm());
    };
    const double stationarity = (theta - project(theta + whole - ascent.mu * theta)).squaredNorm();
    if (ascent.steps == 0) theta = project(whole / ascent.mu);
    for (int k = 0; k < ascent.steps; ++k)
      theta = project(theta + ascent.rate * (whole - ascent.mu * theta));
    return {.rewards = {},
            .absorbing = theta_.back(),
            .distance = whole.norm(),
            .stationarity = stationarity};
  }

  void Save(Archive out) const { out.Put("theta", theta_); }
  void Load(const Archive& in) { in.Get("theta", theta_); }

 private:
  std::vector<double> theta_;
};

}  // namespace myna
