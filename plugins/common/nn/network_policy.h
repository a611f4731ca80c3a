#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/gaussian_head.h"
#include "core/policy.h"
#include "core/schema.h"
#include "core/trainable.h"
#include "plugins/common/nn/network.h"

namespace myna::nn {

/// The options that every policy made of one network has.
struct NetworkPolicyOptions {
  bool bias = true;
  bool normalize = true;
  std::optional<bool> zero_at_origin;
  std::optional<std::vector<double>> rest_observation;
  std::optional<std::vector<double>> rest_action;
  std::optional<double> output_gain;

  void Declare(Schema& schema);
};

/// A policy that is one Network.
class NetworkPolicy : public Policy, public Trainable, public GaussianHead {
 public:
  struct Layers {
    std::vector<int> hidden{};
    Activation activation = Activation::kTanh;
    /// If given, they are random features that are not among the parameters, and the first layer's
    /// weights and biases are this many times their usual size.
    std::optional<double> frozen_gain{};
  };

  NetworkPolicy(const Layers& layers, NetworkPolicyOptions& options, const Context& context);

  void Evaluate(MatrixView observations, MatrixSpan actions) const override;
  int Describe(Graph& graph) const override;

  std::span<const float> deviations() const override { return deviations_; }
  void SetDeviations(std::vector<float> deviations) override {
    deviations_ = std::move(deviations);
  }

  std::vector<float> action_spreads() const override;

  void OfferOrigin(const Origin& origin) override;
  bool is_calibrated() const override { return calibrated_; }
  void Calibrate(Rows<const float> observations, Rows<const float> actions) override;
  size_t parameter_count() const override { return network_.parameters().size() - frozen_; }
  std::vector<float> parameters() const override;
  void SetParameters(std::span<const float> parameters) override;
  double Gradient(const Minibatch& batch, const Loss& loss, std::span<float> gradient) override;

  void Save(Archive out) const override;
  void Load(const Archive& in) override;

 private:
  void Adopt(Origin origin);

  Network network_;
  size_t frozen_;  // The network's parameters that come before the policy's.
  std::vector<float> deviations_;
  bool calibrated_;
  bool shifted_ = false;  // The origin is not zero.
};

}  // namespace myna::nn
