#pragma once

#include <vector>

#include "core/reward.h"
#include "plugins/common/adversarial/encoder.h"
#include "plugins/common/adversarial/linear_head.h"
#include "plugins/common/nn/rough_network.h"

namespace myna {

/// A reward θ · A (g(x) − ḡ) on frozen random features g(x) = σ(network(x)), where ḡ is the
/// expert's mean. A whitens by the expert's covariance and scales the expert's features to mean
/// square 1, so the directions in which the expert varies little are not drowned by the others.
class FeatureReward : public Reward, public ClosedForm {
 public:
  struct Options : Encoder::Options {
    double ridge = 1e-3;

    void Declare(Schema& schema) {
      Encoder::Options::Declare(schema);
      schema
          .Add("ridge", ridge,
               "Added to the features' covariance before whitening, as a share of its trace. A "
               "large one whitens little.")
          .AtLeast(1e-5)
          .AtMost(1e8);
    }
  };

  void Prepare(const Visits& expert) final;
  Response Ascend(const Visits& learner, const Ascent& ascent) final;
  Payoff BestResponse(const Ascent& ascent) const final;
  /// The class is the paper's, θ · g(x) without the whitening, so that more features give a larger
  /// one.
  double Distance(const Visits& a, const Visits& b) final;
  std::optional<Capacity> capacity() const final { return capacity_; }
  void Save(Archive out) const final { head_.Save(std::move(out)); }
  void Load(const Archive& in) final { head_.Load(in); }

 protected:
  /// The network has ReLU layers of the given widths, of which the last is left linear.
  FeatureReward(Options& options, const std::vector<int>& widths, const Context& context);

  nn::Network& network() { return network_; }
  /// Applies σ in place. Called from several threads at once.
  virtual void Activate(std::span<float> values) const = 0;

 private:
  /// Returns the mean of the features, and keeps them in features_ if asked.
  std::vector<double> Compute(const Table<float>& inputs, bool keep);
  Payoff Pay(const LinearHead& head) const;

  Precision precision_;
  double ridge_;
  Random random_;
  Encoder encoder_;
  nn::Network network_;
  std::optional<nn::RoughNetwork> rough_;
  LinearHead head_;
  Table<float> features_;
  std::vector<double> centre_;
  Table<> whitening_;
  Capacity capacity_{};
  double expert_absorbed_ = 0;
};

}  // namespace myna
