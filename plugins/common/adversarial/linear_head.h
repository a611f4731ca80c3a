#pragma once

#include <algorithm>
#include <vector>

#include "core/reward.h"

namespace myna {

/// The parameters θ of a reward that is linear in some features. The last is the absorbing state's.
class LinearHead {
 public:
  explicit LinearHead(int features) : theta_(features + 1), gap_(features + 1) {}

  VectorView weights() const { return {theta_.data(), std::ssize(theta_) - 1}; }
  double absorbing() const { return theta_.back(); }

  /// Ascends  F(θ) = θ · gap − μ ‖θ‖² / 2  within ‖θ‖ ≤ κ, and returns a response that lacks only
  /// its rewards. `gap` is the expert's mean of the features less the learner's, over the rows
  /// alone; the features must be centred on the expert, so that the absorbing state can count as
  /// zero in them.
  Reward::Response Ascend(VectorView gap, double expert_absorbed, double absorbed,
                          const Ascent& ascent) {
    VectorSpan whole(gap_.data(), std::ssize(gap_));
    whole << (1 - absorbed) * gap, expert_absorbed - absorbed;
    const VectorView theta = View(theta_);
    Reward::Response response;
    response.distance = whole.norm();
    response.stationarity =
        (theta - Project(theta + whole - ascent.mu * theta, ascent)).squaredNorm();
    Climb(ascent);
    response.absorbing = absorbing();
    return response;
  }

  /// Ascends again, on the same gap.
  void Climb(const Ascent& ascent) {
    VectorSpan theta(theta_.data(), std::ssize(theta_));
    if (ascent.steps == 0) theta = Project(View(gap_) / ascent.mu, ascent);
    for (int k = 0; k < ascent.steps; ++k)
      theta = Project(theta + ascent.rate * (View(gap_) - ascent.mu * theta), ascent);
  }

  void Save(Archive out) const { out.Put("theta", theta_); }
  void Load(const Archive& in) { in.Get("theta", theta_); }

 private:
  static Eigen::VectorXd Project(const Eigen::VectorXd& v, const Ascent& ascent) {
    return v * std::min(1.0, ascent.kappa / v.norm());
  }

  std::vector<double> theta_;
  std::vector<double> gap_;
};

}  // namespace myna
