#include <cmath>
#include <numeric>
#include <vector>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/plugin.h"
#include "plugins/common/adversarial/encoder.h"
#include "plugins/common/adversarial/linear_head.h"
#include "plugins/common/adversarial/random_layers.h"
#include "plugins/common/nn/adam.h"

namespace myna {
namespace {

/// The mean output over the first half of the rows, less that over the second half.
class Contrast final : public Loss {
 public:
  explicit Contrast(int half) : half_(half) {}

  double Evaluate(Tile& tile) const override {
    for (int i = 0; i < std::ssize(tile.rows); ++i)
      tile.gradients(i, 0) = (tile.rows[i] < half_ ? 1.0F : -1.0F) / static_cast<float>(half_);
    return tile.gradients.col(0).dot(tile.outputs.col(0));
  }

 private:
  int half_;
};

/// θ · g(x) / √width, where g is a ReLU network whose every unit has weights of norm 1. θ is the
/// last layer of that same network, so one backward pass gives its gap and the other layers'
/// gradient.
class Neural final : public Reward {
 public:
  struct Options : Encoder::Options {
    std::vector<int> hidden{256, 256};
    int batch_size = 1024;
    double learning_rate = 3e-4;

    void Declare(Schema& schema) {
      schema.Add("hidden", hidden, "Width of each ReLU layer.").AtLeast(1);
      schema
          .Add("batch_size", batch_size,
               "The expert's samples in an ascent step, and as many of the learner's.")
          .AtLeast(1)
          .AtMost(1e6);
      schema.Add("learning_rate", learning_rate, "Adam's step size for the hidden layers.")
          .Above(0);
      Encoder::Options::Declare(schema);
    }
  };

  Neural(Options& options, const Context& context)
      : options_(options),
        random_(context.seed, "reward"),
        encoder_(options, context.RequireSpaces()),
        network_(CheckedShape()),
        head_(options.hidden.back()),
        adam_(network_.shape().Start(last()), /*beta1=*/0.5) {
    DrawReluLayers(network_, random_.For(-1));
    SetProjected(network_.parameters());
  }

  void Prepare(const Visits& expert) override {
    constexpr int kExpertRows = 16384;
    expert_ = encoder_.Fit(expert, kExpertRows, random_.For(-2));
    expert_absorbed_ = expert.absorbed;
  }

  Response Ascend(const Visits& learner, const Ascent& ascent) override {
    const Table<float> own = encoder_.Encode(learner);
    const int half = options_.batch_size;
    Table<float> batch(2 * half, own.columns());
    std::vector<int> rows(batch.rows());
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<float> gradient(network_.parameters().size());
    Ascent one_step = ascent;
    one_step.steps = std::min(ascent.steps, 1);

    Response response;
    for (int k = 0; k < std::max(ascent.steps, 1); ++k) {
      Random random = random_.For(steps_++);
      for (int i = 0; i < half; ++i) {
        batch[i] = own[random.Below(static_cast<int>(own.rows()))];
        batch[half + i] = expert_[random.Below(static_cast<int>(expert_.rows()))];
      }
      network_.Gradient(
          {.observations = batch.view(), .rows = rows, .precision = Precision::kMixed},
          Contrast(half), gradient);
      const Table<> gap(-Scale() * network_.shape().Weights(last(), gradient).cast<double>());
      Response now = head_.Ascend(View(gap.values()), expert_absorbed_, learner.absorbed, one_step);
      if (k > 0) now.stationarity = response.stationarity;
      response = now;

      std::vector<float> parameters = network_.parameters();
      adam_.Step(std::span(gradient).first(network_.shape().Start(last())), options_.learning_rate,
                 parameters);
      SetProjected(std::move(parameters));
    }

    const double centre = View(Outputs(batch.view().bottomRows(half))).mean();
    response.rewards = Outputs(own.view());
    for (double& reward : response.rewards) reward -= centre;
    return response;
  }

  void Save(Archive out) const override {
    nn::Save(network_, out);
    head_.Save(out);
    adam_.Save(out.Scope("adam"));
    out.PutInteger("steps", steps_);
  }

  void Load(const Archive& in) override {
    nn::Load(in, network_);
    head_.Load(in);
    adam_.Load(in.Scope("adam"));
    steps_ = in.GetInteger("steps");
  }

 private:
  int last() const { return network_.shape().layers() - 1; }
  double Scale() const { return 1 / std::sqrt(options_.hidden.back()); }

  nn::Shape CheckedShape() const {
    if (options_.hidden.empty())
      throw InputError("learner.reward.hidden needs at least one layer.");
    const nn::Shape shape{.widths = nn::Widths(encoder_.size(), options_.hidden, 1),
                          .activation = Activation::kRelu};
    RequireMemory(TrainingBytes(shape), "learner.reward.hidden");
    return shape;
  }

  // Gives each hidden unit weights of norm 1, and the last layer θ.
  void SetProjected(std::vector<float> parameters) {
    for (int l = 0; l < last(); ++l) {
      Rows<float> weights = network_.shape().Weights(l, parameters);
      Eigen::VectorXf squares = Eigen::VectorXf::Zero(weights.cols());
      for (Eigen::Index i = 0; i < weights.rows(); ++i) squares += weights[i].cwiseAbs2();
      const Eigen::VectorXf inverse = squares.cwiseSqrt().cwiseInverse();
      for (Eigen::Index i = 0; i < weights.rows(); ++i)
        weights[i] = weights[i].cwiseProduct(inverse);
    }
    network_.shape().Weights(last(), parameters).col(0) = (Scale() * head_.weights()).cast<float>();
    network_.SetParameters(parameters);
  }

  std::vector<double> Outputs(Rows<const float> inputs) const {
    constexpr Eigen::Index kBlock = 256;
    Table<float> outputs(inputs.rows(), 1);
    ParallelFor(static_cast<int>((inputs.rows() + kBlock - 1) / kBlock), [&](int b) {
      const Eigen::Index count = std::min(kBlock, inputs.rows() - (b * kBlock));
      network_.ForwardFloats(inputs.middleRows(b * kBlock, count),
                             outputs.span().middleRows(b * kBlock, count));
    });
    return {outputs.values().begin(), outputs.values().end()};
  }

  Options options_;
  Random random_;
  Encoder encoder_;
  nn::Network network_;
  LinearHead head_;
  nn::Adam adam_;
  int64_t steps_ = 0;
  Table<float> expert_;
  double expert_absorbed_ = 0;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Neural, "neural",
            "A ReLU network with normalised weights, trained in every layer.")
