#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/plugin.h"
#include "plugins/common/adversarial/network_reward.h"
#include "plugins/common/nn/random_layers.h"

namespace myna {
namespace {

double Softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// −log(1 − D), where D = σ(network) is the chance that a step is the expert's (Ho and Ermon,
/// 2016).
class Logistic final : public NetworkReward {
 public:
  struct Options : NetworkReward::Options {
    int steps = 16;

    Options() : NetworkReward::Options({64, 64}, /*batch_size=*/256, /*learning_rate=*/1e-3) {}
    void Declare(Schema& schema) {
      schema.Add("steps", steps, "Adam steps in one ascent step.").AtLeast(1);
      NetworkReward::Options::Declare(schema);
    }
  };

  Logistic(Options& options, const Context& context)
      : NetworkReward(options, context), steps_(options.steps) {
    Restart();
  }

  Response Ascend(const Visits& learner, const Ascent& ascent) override {
    const Table<float> own = encoder().Encode(learner);
    const CrossEntropy loss(options().batch_size, 1 - expert_absorbed(), 1 - learner.absorbed);
    Response response;
    for (int64_t k = 0; k < int64_t{steps_} * ascent.steps; ++k) {
      const std::vector<float> gradient = Gradient(expert(), own, loss).second;
      if (k == 0)
        response.stationarity =
            Column<const float>(gradient.data(), std::ssize(gradient)).squaredNorm();
      network().SetParameters(Stepped(gradient, options().learning_rate));
    }

    // The absorbing state is one point, so its best logit is known. Smoothing keeps that finite.
    constexpr double kSmoothing = 0.01;
    const auto pay = [](double logit) { return Softplus(logit) - std::numbers::ln2; };
    response.absorbing =
        pay(std::log((expert_absorbed() + kSmoothing) / (learner.absorbed + kSmoothing)));
    response.rewards = Outputs(own.view());
    for (double& reward : response.rewards) {
      response.distance += std::abs(Squash(reward)) / static_cast<double>(own.rows());
      reward = pay(reward);
    }
    return response;
  }

 private:
  class CrossEntropy final : public Duel {
   public:
    CrossEntropy(int half, double favoured_weight, double other_weight)
        : Duel(half), favoured_weight_(favoured_weight), other_weight_(other_weight) {}

    double Evaluate(Tile& tile) const override {
      double sum = 0;
      for (int i = 0; i < std::ssize(tile.rows); ++i) {
        const bool favoured = Favoured(tile.rows[i]);
        const double sign = favoured ? -1 : 1;
        const double weight = share() * (favoured ? favoured_weight_ : other_weight_);
        sum += weight * Softplus(sign * tile.outputs(i, 0));
        tile.gradients(i, 0) =
            static_cast<float>(weight * sign * Sigmoid(sign * tile.outputs(i, 0)));
      }
      return sum;
    }

   private:
    double favoured_weight_;
    double other_weight_;
  };

  void Initialize(Random random) override {
    nn::DrawLayers(network(), random);
    std::vector<float> parameters = network().parameters();
    shape().Weights(shape().layers() - 1, parameters).setZero();
    network().SetParameters(parameters);
  }

  void Fit(const Table<float>& favoured, const Table<float>& other, double rate) override {
    network().SetParameters(
        Stepped(Gradient(favoured, other, CrossEntropy(options().batch_size, 1, 1)).second, rate));
  }

  // Within ±1/2, so a distance is at most the total variation.
  double Squash(double output) const override { return Sigmoid(output) - 0.5; }

  int steps_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Logistic, "logistic",
            "The original GAIL discriminator, trained by logistic regression.")
