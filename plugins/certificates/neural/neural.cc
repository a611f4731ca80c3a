#include <algorithm>
#include <cmath>
#include <vector>

#include "core/certificate.h"
#include "core/memory.h"
#include "core/plugin.h"
#include "plugins/common/control/model.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/nn/network.h"

namespace myna {
namespace {

// The weight of the state itself in the embedding, which keeps V away from zero.
constexpr float kFloor = 0.1F;
// Fitting aims this far inside the decrease condition.
constexpr float kMargin = 0.01F;
constexpr int kPairsInBatch = 128;

/// For each group of rows (x, y, x', y'): max(0, log(√V(x', y') / √V(x, y)) − log target). A ratio
/// counts near and far pairs alike, and gives the network nothing for shrinking V.
class DecreaseLoss final : public Loss {
 public:
  DecreaseLoss(Rows<const float> scaled, float target) : scaled_(scaled), target_(target) {}

  double Evaluate(Tile& tile) const override {
    double sum = 0;
    for (int i = 0; i < std::ssize(tile.rows); i += 4) {
      const float before = V(tile, i);
      const float after = V(tile, i + 2);
      const bool fails = before > 0 && after > target_ * target_ * before;
      if (fails) sum += std::log(after / before / (target_ * target_)) / 2;
      for (const auto& [first, weight] : {std::pair{i, -1 / before}, {i + 2, 1 / after}}) {
        tile.gradients[first] =
            (fails ? weight : 0) * (tile.outputs[first] - tile.outputs[first + 1]);
        tile.gradients[first + 1] = -tile.gradients[first];
      }
    }
    return sum;
  }

 private:
  float V(const Tile& tile, int i) const {
    return (tile.outputs[i] - tile.outputs[i + 1]).squaredNorm() +
           (kFloor * kFloor * (scaled_[tile.rows[i]] - scaled_[tile.rows[i + 1]]).squaredNorm());
  }

  Rows<const float> scaled_;
  float target_;
};

/// V(x, y) = ‖φ(x̃) − φ(ỹ)‖² + floor² ‖x̃ − ỹ‖², for a network φ and states x̃ measured from
/// the middle start, in units of their spread.
class Neural final : public Certificate, public LearnedCertificate {
 public:
  struct Options {
    std::vector<int> hidden{32, 32};
    int steps = 1000;
    double learning_rate = 0.003;
    double rate = 1;
    bool joint = false;

    void Declare(Schema& schema) {
      schema.Add("hidden", hidden, "Width of each hidden layer.").AtLeast(1);
      schema.Add("steps", steps, "Optimizer steps in a fit.").AtLeast(1);
      schema.Add("learning_rate", learning_rate, "Adam's step size at the start of a fit.")
          .Above(0);
      schema.Add("rate", rate, "Each step must multiply the root of V by at most this.")
          .Above(0)
          .AtMost(1);
      schema.Add(
          "joint", joint,
          "Refit to the learner's own loop in each round, and not only once to the expert's.");
    }
  };

  Neural(Options& options, const Context& context)
      : options_(options),
        centre_(Model(context, "Choose a system that has one.").Region().middle),
        n_(static_cast<int>(centre_.size())),
        random_(context.seed, "certificate"),
        network_(CheckedShape()),
        sizes_(n_, 1.0) {
    Initialize(network_, random_.For(-1));
  }

  int size() const override { return 2 * n_; }
  double rate() const override { return options_.rate; }
  bool incremental() const override { return true; }
  bool fitted() const override { return fits_ > 0; }
  bool joint() const override { return options_.joint; }

  void Embed(MatrixView x, MatrixSpan z) const override {
    z.rightCols(n_) = Scaled(x).view();
    network_.Forward(z.rightCols(n_), z.leftCols(n_));
    z.rightCols(n_) *= kFloor;
    z *= gain_;
  }

  double Fit(MatrixView x, MatrixView next) override {
    if (!fitted()) {
      sizes_ = SpreadsAbout(x, View(centre_));
      std::ranges::replace(sizes_, 0.0, 1.0);
    }
    const int count = static_cast<int>(x.rows());
    Table<float> states(2 * x.rows(), n_);
    states.span() << Scaled(x).view().cast<float>(), Scaled(next).view().cast<float>();
    const DecreaseLoss loss(states.view(), static_cast<float>(rate()) - kMargin);

    Random random = random_.For(fits_++);
    std::vector<float> parameters = network_.parameters();
    std::vector<float> gradient(parameters.size());
    nn::Adam adam(parameters.size());
    std::vector<int> rows;
    for (int step = 0; step < options_.steps; ++step) {
      rows.clear();
      for (int pair = 0; pair < kPairsInBatch; ++pair) {
        const int i = random.Below(count);
        const int j = pair % 4 == 0 ? random.Below(count) : i ^ 1;  // Far apart, or neighbours.
        rows.insert(rows.end(), {i, j, count + i, count + j});
      }
      network_.Gradient({.observations = states.view(), .rows = rows, .group = 4}, loss, gradient);
      adam.Step(gradient, nn::CosineDecay(options_.learning_rate, step, options_.steps),
                parameters);
      network_.SetParameters(parameters);
    }
    return Calibrate(x, next);
  }

  void Save(Archive out) const override {
    out.Put("parameters", network_.parameters());
    out.Put("centre", centre_);
    out.Put("sizes", sizes_);
    out.PutNumber("gain", gain_);
    out.PutInteger("fits", fits_);
  }

  void Load(const Archive& in) override {
    std::vector<float> parameters = network_.parameters();
    in.Get("parameters", parameters);
    network_.SetParameters(parameters);
    std::ranges::fill(centre_, 0.0);
    if (in.Has("centre")) in.Get("centre", centre_);
    in.Get("sizes", sizes_);
    gain_ = in.GetNumber("gain");
    fits_ = in.GetInteger("fits");
  }

 private:
  nn::Shape CheckedShape() const {
    const nn::Shape shape{.widths = nn::Widths(n_, options_.hidden, n_)};
    RequireMemory(TrainingBytes(shape), "certificate.hidden");
    return shape;
  }

  Table<> Scaled(MatrixView x) const {
    return Table<>((x.rowwise() - View(centre_).transpose()) *
                   View(sizes_).cwiseInverse().asDiagonal());
  }

  // Makes √V about the distance between neighbours, and returns the share of them that fail.
  double Calibrate(MatrixView x, MatrixView next) {
    gain_ = 1;
    Table<> before(x.rows(), size());
    Table<> after = before;
    Embed(x, before.span());
    Embed(next, after.span());
    double distance = 0;
    double root = 0;
    double failures = 0;
    for (Eigen::Index i = 0; i < x.rows(); i += 2) {
      const double w = (before[i] - before[i + 1]).norm();
      distance += (x[i] - x[i + 1]).norm();
      root += w;
      failures += (after[i] - after[i + 1]).norm() > rate() * w ? 1 : 0;
    }
    gain_ = root > 0 ? distance / root : 1;
    return 2 * failures / static_cast<double>(x.rows());
  }

  Options options_;
  std::vector<double> centre_;
  int n_;
  Random random_;
  nn::Network network_;
  std::vector<double> sizes_;
  double gain_ = 1;
  int64_t fits_ = 0;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Neural, "neural",
            "An incremental Lyapunov function V(x, y), learned from a closed loop.")
