#pragma once

#include <vector>

#include "core/reward.h"
#include "plugins/common/adversarial/encoder.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/nn/network.h"

namespace myna {

/// A reward that is a ReLU network with one output, trained on minibatches from each side.
class NetworkReward : public Reward {
 public:
  struct Options : Encoder::Options {
    std::vector<int> hidden;
    int batch_size;
    double learning_rate;
    int fit_steps = 300;

    Options(std::vector<int> hidden, int batch_size, double learning_rate)
        : hidden(std::move(hidden)), batch_size(batch_size), learning_rate(learning_rate) {}
    void Declare(Schema& schema);
  };

  void Prepare(const Visits& expert) final;
  double Distance(const Visits& a, const Visits& b) final;
  void Save(Archive out) const override;
  void Load(const Archive& in) override;

 protected:
  /// The rows of a minibatch: the other side's in its first half, and the favoured side's after.
  class Duel : public Loss {
   public:
    explicit Duel(int half) : half_(half) {}

   protected:
    bool Favoured(int row) const { return row >= half_; }
    float share() const { return 1.0F / static_cast<float>(half_); }

   private:
    int half_;
  };

  NetworkReward(Options& options, const Context& context);

  /// Makes the network as it was before any training. A constructor ends by calling Restart.
  void Restart();
  virtual void Initialize(Random random) = 0;
  /// Takes one step of fitting a Distance, to pay `favoured` more than `other`.
  virtual void Fit(const Table<float>& favoured, const Table<float>& other, double rate) = 0;
  /// Turns the network's output into a member of the class whose Distance is taken.
  virtual double Squash(double output) const { return output; }

  /// Draws a minibatch, and returns its loss and the gradient of that.
  std::pair<double, std::vector<float>> Gradient(const Table<float>& favoured,
                                                 const Table<float>& other, const Duel& loss);
  /// Returns the parameters after an Adam step down the gradient.
  std::vector<float> Stepped(std::span<const float> gradient, double rate);
  std::vector<double> Outputs(Rows<const float> inputs) const;

  const Options& options() const { return options_; }
  const Encoder& encoder() const { return encoder_; }
  nn::Network& network() { return network_; }
  const nn::Shape& shape() const { return network_.shape(); }
  const Table<float>& expert() const { return expert_; }
  double expert_absorbed() const { return expert_absorbed_; }

 private:
  Options options_;
  Random random_;
  Encoder encoder_;
  nn::Network network_;
  nn::Adam adam_;
  int64_t steps_ = 0;
  Table<float> expert_;
  double expert_absorbed_ = 0;
};

}  // namespace myna
