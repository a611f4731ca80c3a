#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <vector>

#include "core/plugin.h"
#include "plugins/common/adversarial/linear_head.h"
#include "plugins/common/adversarial/network_reward.h"
#include "plugins/common/nn/random_layers.h"

namespace myna {
namespace {

// Returns the largest singular value, from a little below: Lanczos on WᵀW. The chance that 48 steps
// from a random start fall 1% short is under 1e-4 (Kuczyński and Woźniakowski, 1992).
float SpectralNorm(const Rows<float>& w) {
  const Eigen::Index most = std::min<Eigen::Index>(48, w.cols());
  Eigen::MatrixXf basis(w.cols(), most);
  Eigen::MatrixXf images(w.rows(), most);
  Random random(0, "lanczos");
  Eigen::VectorXf v =
      Eigen::VectorXf::NullaryExpr(w.cols(), [&] { return static_cast<float>(random.Normal()); });
  Eigen::Index count = 0;
  for (; count < most; ++count) {
    const float before = v.norm();
    for (int pass = 0; pass < 2; ++pass)
      v -= basis.leftCols(count) * (basis.leftCols(count).transpose() * v);
    if (v.norm() <= 1e-5F * before) break;  // Nothing new can be reached.
    basis.col(count) = v.normalized();
    images.col(count) = w * basis.col(count);
    v = w.transpose() * images.col(count);
  }
  const Eigen::MatrixXf gram = images.leftCols(count).transpose() * images.leftCols(count);
  return std::sqrt(Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf>(gram, Eigen::EigenvaluesOnly)
                       .eigenvalues()
                       .maxCoeff());
}

/// θ · g(x) for a ReLU network g of bounded weights. θ is the last layer of that same network, so
/// one backward pass gives its gap and the other layers' gradient.
class Neural final : public NetworkReward {
 public:
  enum class Norm : uint8_t { kWeight, kSpectral };

  struct Options : NetworkReward::Options {
    Norm norm = Norm::kWeight;

    Options() : NetworkReward::Options({256, 256}, /*batch_size=*/1024, /*learning_rate=*/1e-4) {}
    void Declare(Schema& schema) {
      schema.Choice("norm", norm, {"weight", "spectral"},
                    "Each unit's weights have norm 1, as in the paper's experiments; or each layer "
                    "has spectral norm at most 1, as in its Corollary 2.");
      NetworkReward::Options::Declare(schema);
    }
  };

  Neural(Options& options, const Context& context)
      : NetworkReward(options, context), norm_(options.norm), head_(options.hidden.back()) {
    Restart();
  }

  Response Ascend(const Visits& learner, const Ascent& ascent) override {
    const Table<float> own = encoder().Encode(learner);
    Ascent one_step = ascent;
    one_step.steps = 1;
    const auto step = [&] {
      return Step(expert(), own, expert_absorbed(), learner.absorbed, one_step,
                  options().learning_rate);
    };
    Response response = step();
    for (int k = 1; k < ascent.steps; ++k) response.absorbing = step().absorbing;

    // The expert's rows are in random order, so the first are a fair sample.
    const Eigen::Index sample = std::min<Eigen::Index>(options().batch_size, expert().rows());
    Table<float> both = own;
    for (Eigen::Index i = 0; i < sample; ++i) both.Append(expert()[i]);
    response.rewards = Outputs(both.view());
    const double centre = View(response.rewards).tail(sample).mean();
    response.rewards.resize(own.rows());
    for (double& reward : response.rewards) reward -= centre;
    return response;
  }

  // Corollary 2, with the largest input in place of its bound of 1.
  std::optional<Capacity> capacity() const override {
    if (norm_ != Norm::kSpectral) return std::nullopt;
    const double bound = expert().view().rowwise().norm().maxCoeff();
    return Capacity{
        .bound = bound,
        .parameters = static_cast<double>(shape().Start(shape().layers())),
        .sensitivity = 2 * bound * shape().layers() * std::sqrt(std::ranges::max(shape().widths))};
  }

  void Save(Archive out) const override {
    NetworkReward::Save(out);
    head_.Save(out);
  }

  void Load(const Archive& in) override {
    NetworkReward::Load(in);
    head_.Load(in);
  }

 private:
  /// The other side's mean output, less the favoured side's.
  class Contrast final : public Duel {
   public:
    using Duel::Duel;

    double Evaluate(Tile& tile) const override {
      for (int i = 0; i < std::ssize(tile.rows); ++i)
        tile.gradients(i, 0) = Favoured(tile.rows[i]) ? -share() : share();
      return tile.gradients.col(0).dot(tile.outputs.col(0));
    }
  };

  int last() const { return shape().layers() - 1; }
  // Units of norm 1 give features of norm about √width.
  double Scale() const {
    return norm_ == Norm::kWeight ? 1 / std::sqrt(options().hidden.back()) : 1;
  }

  void Initialize(Random random) override {
    head_ = LinearHead(options().hidden.back());
    // The first biases must shrink with their weights, or no unit would bend within the data.
    nn::DrawLayers(
        network(), random,
        norm_ == Norm::kSpectral ? std::sqrt(1.0 * shape().widths[0] / shape().widths[1]) : 1);
    SetProjected(network().parameters());
  }

  // A θ that averages the last few gaps, and is pushed out to norm 1 however small they are.
  void Fit(const Table<float>& favoured, const Table<float>& other, double rate) override {
    Step(favoured, other, 0, 0, {.rate = 3e3 * rate, .mu = 0}, rate);
  }

  Response Step(const Table<float>& favoured, const Table<float>& other, double favoured_absorbed,
                double other_absorbed, const Ascent& ascent, double rate) {
    std::vector<float> gradient = Gradient(favoured, other, Contrast(options().batch_size)).second;
    const Table<> gap(-Scale() * shape().Weights(last(), gradient).cast<double>());
    Response response = head_.Ascend(View(gap.values()), favoured_absorbed, other_absorbed, ascent);
    std::ranges::fill(std::span(gradient).subspan(shape().Start(last())), 0.0F);
    SetProjected(Stepped(gradient, rate));
    return response;
  }

  // Brings the hidden layers within their norms, and makes the last layer θ.
  void SetProjected(std::vector<float> parameters) {
    for (int l = 0; l < last(); ++l) {
      Rows<float> weights = shape().Weights(l, parameters);
      if (norm_ == Norm::kSpectral) {
        weights /= std::max(1.0F, 1.01F * SpectralNorm(weights));
        continue;
      }
      Eigen::VectorXf squares = Eigen::VectorXf::Zero(weights.cols());
      for (Eigen::Index i = 0; i < weights.rows(); ++i) squares += weights[i].cwiseAbs2();
      const Eigen::VectorXf inverse = squares.cwiseSqrt().cwiseInverse();
      for (Eigen::Index i = 0; i < weights.rows(); ++i)
        weights[i] = weights[i].cwiseProduct(inverse);
    }
    shape().Weights(last(), parameters).col(0) = (Scale() * head_.weights()).cast<float>();
    network().SetParameters(parameters);
  }

  Norm norm_;
  LinearHead head_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Neural, "neural",
            "A ReLU network with normalised weights, trained in every layer.")
