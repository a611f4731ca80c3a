#pragma once

#include <span>
#include <vector>

#include "core/gaussian_head.h"
#include "core/policy.h"
#include "core/trainable.h"
#include "plugins/common/reinforcement/surrogate.h"

namespace myna {

/// Returns a row of lower limits and one of upper. Where one is missing they are 2 apart, and as
/// near ±1 as the other allows.
Table<> ActionRange(const Space& space);

/// Returns the middle of that range.
std::vector<double> RangeOrigin(const Space& space);

/// A policy that draws its actions, as one vector to train: its network's parameters, and then the
/// logarithms of its deviations.
class Actor {
 public:
  explicit Actor(const Context& context);

  const Policy& policy() const { return policy_; }
  size_t size() const { return trainable_.parameter_count() + policy_.deviations().size(); }

  /// Gives real actions that have no spread this share of half their range; or, with no limits, of
  /// their spread in the policy's data, or of 1.
  void Spread(double deviation);
  /// Fits the normaliser to the observations, and to the actions' range.
  void Calibrate(MatrixView observations);
  bool is_calibrated() const { return trainable_.is_calibrated(); }

  /// Reads the vector from the policy. Change it in place, and then call Write.
  std::span<float> Read();
  void Write();
  /// Returns the loss of the vector that was read, for advantages of each row.
  ClippedSurrogate Surrogate(const Experience& experience, VectorView advantages, double clip,
                             double entropy) const;
  /// Returns the gradient of the summed loss, which is valid until the next call.
  std::span<float> Gradient(const Minibatch& batch, const ClippedSurrogate& loss);

  /// Returns the mean Kullback-Leibler divergence from the policy that drew the experience, with
  /// the given deviations, to the present one.
  double Divergence(const Experience& experience, std::span<const float> deviations) const;

 private:
  Policy& policy_;
  Trainable& trainable_;
  GaussianHead* head_;
  std::vector<float> parameters_;
  std::vector<float> gradient_;
};

}  // namespace myna
