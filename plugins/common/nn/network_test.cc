#include <algorithm>
#include <cmath>
#include <set>

#include "core/parallel.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/nn/every_target_test.h"
#include "plugins/common/nn/kernels.h"
#include "plugins/common/nn/network.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

// A network of random odd sizes, with a normaliser, and a minibatch that repeats and skips rows.
struct Case {
  explicit Case(int seed) : random(seed, "case"), network(RandomShape()) {
    Initialize(network, random.For(0));
    parameters = network.parameters();
    for (float& parameter : parameters) parameter += static_cast<float>(0.02 * random.Normal());
    network.SetParameters(parameters);
    nn::Normalizer normalizer = network.normalizer();
    for (auto* values : {&normalizer.input_mean, &normalizer.input_scale, &normalizer.output_mean,
                         &normalizer.output_scale}) {
      for (float& value : *values) value += static_cast<float>(random.Uniform(-0.5, 0.5));
    }
    network.SetNormalizer(normalizer);
    constexpr std::array kBatches{1, 2, 3, 7, 63, 65, 130, 517};
    rows.resize(kBatches[seed % kBatches.size()]);
    for (int& row : rows) row = random.Below(kRows);
    inputs = RandomRows(kRows, network.shape().widths.front(), seed);
    targets = RandomRows(kRows, network.shape().widths.back(), -seed);
  }

  nn::Shape RandomShape() {
    constexpr std::array kWidths{1, 2, 3, 5, 10, 13, 16, 17, 33, 47, 64, 81, 128};
    nn::Shape shape{.widths = std::vector<int>(2 + random.Below(4)),
                    .activation = static_cast<Activation>(random.Below(2)),
                    .bias = random.Below(4) > 0,
                    .anchored = random.Below(3) == 0};
    for (int& width : shape.widths) width = kWidths[random.Below(kWidths.size())];
    return shape;
  }

  // The network's definition, in double and with no padding.
  Table<> Reference(std::span<const float> flat) const {
    const nn::Shape& shape = network.shape();
    const nn::Normalizer& n = network.normalizer();
    Table<> outputs(0, shape.widths.back());
    for (int row = 0; row <= kRows; ++row) {  // The extra row is the origin.
      std::vector<double> x(shape.widths.front());
      for (int i = 0; i < std::ssize(x); ++i)
        x[i] = ((row < kRows ? inputs[row][i] : 0) - n.input_mean[i]) / n.input_scale[i];
      const float* next = flat.data();
      for (int l = 1; l <= shape.layers(); ++l) {
        if (shape.bias) x.push_back(1);
        std::vector<double> y(shape.widths[l]);
        for (const double input : x) {
          for (double& sum : y) sum += input * *next++;
        }
        for (int j = 0; j < std::ssize(y); ++j) {
          const double activated =
              shape.activation == Activation::kTanh ? std::tanh(y[j]) : std::max(y[j], 0.0);
          y[j] = l < shape.layers() ? activated : (y[j] * n.output_scale[j]) + n.output_mean[j];
        }
        x = y;
      }
      outputs.Append(View(x));
    }
    if (shape.anchored) outputs.span().rowwise() -= outputs.view().row(kRows).eval();
    outputs.Resize(kRows);
    return outputs;
  }

  std::vector<float> Gradient(Precision precision, const Loss& loss, int group = 1) {
    std::vector<float> gradient(parameters.size(), std::nanf(""));
    network.Gradient({.observations = Narrowed(inputs).view(),
                      .rows = rows,
                      .group = group,
                      .precision = precision},
                     loss, gradient);
    return gradient;
  }

  static constexpr int kRows = 11;
  Random random;
  nn::Network network;
  std::vector<float> parameters;
  std::vector<int> rows;
  Table<> inputs;
  Table<> targets;
};

double Distance(const std::vector<float>& a, const std::vector<float>& b) {
  const Column<const float> x(a.data(), std::ssize(a));
  return (x - Column<const float>(b.data(), std::ssize(b))).norm() / (x.norm() + 1e-20);
}

TEST_CASE("each instruction set has kernels of its own") {
  std::set<const nn::Kernels*> seen;
  OnEveryTarget([&] { CHECK(seen.insert(&nn::BestKernels()).second); });
}

TEST_CASE("outputs match the definition, and gradients finite differences, on every target") {
  for (int seed = 0; seed < 64; ++seed) {
    CAPTURE(seed);
    Case c(seed);
    const SquaredError loss(c.targets);
    const Table<> expected = c.Reference(c.parameters);
    std::vector<float> first;
    OnEveryTarget([&] {
      c.network.SetParameters(c.parameters);
      Table<> outputs(expected.rows(), expected.columns());
      c.network.Forward(c.inputs.view(), outputs.span());
      CHECK((outputs.view() - expected.view()).cwiseAbs().maxCoeff() < 1e-5);

      const auto gradient = c.Gradient(Precision::kFloat32, loss);
      const auto reference = [&](std::span<const float> at) {
        return loss.Of(c.Reference(at), c.rows);
      };
      CHECK(GradientError(reference, c.parameters, gradient, 1e-6F) < 1e-4);
      // Differences cover a sample of the entries. These cover them all.
      if (first.empty()) first = gradient;
      CHECK(Distance(first, gradient) < 1e-4);
      CHECK(Distance(gradient, c.Gradient(Precision::kMixed, loss)) < 0.02);
      CHECK(Distance(gradient, c.Gradient(Precision::kBfloat16, loss)) <
            0.15);  // bfloat16 has 8 bits.
    });
  }
}

TEST_CASE("an anchored network gives exactly zero at the origin, in any row") {
  int anchored = 0;
  for (int seed = 0; seed < 64; ++seed) {
    Case c(seed);
    if (!c.network.shape().anchored) continue;
    ++anchored;
    c.inputs[seed % Case::kRows].setZero();
    c.network.Forward(c.inputs.view(), c.targets.span());
    CHECK(c.targets[seed % Case::kRows].isZero(0));
  }
  CHECK(anchored > 10);
}

TEST_CASE("the gradient's bits do not depend on the threads") {
  for (int seed = 7; seed < 100; seed += 8) {
    Case c(seed);
    for (const Precision precision :
         {Precision::kFloat32, Precision::kMixed, Precision::kBfloat16}) {
      SetThreads(1);
      const auto one = c.Gradient(precision, SquaredError(c.targets));
      SetThreads(2);
      CHECK(c.Gradient(precision, SquaredError(c.targets)) == one);
    }
  }
}

TEST_CASE("nor do a step's, where the network is large enough to be packed in bands") {
  const Table<float> inputs = Narrowed(RandomRows(3, 5));
  const Table<> targets = RandomRows(3, 2);
  const std::vector<int> rows{0, 1, 2};
  const auto train = [&](int threads, Precision precision) {
    SetThreads(threads);
    nn::Network network({.widths = {5, 531, 517, 2}});
    Initialize(network, Random(0, "bands"));
    std::vector<float> parameters = network.parameters();
    std::vector<float> gradient(parameters.size());
    nn::Adam adam(parameters.size());
    for (int step = 0; step < 2; ++step) {
      network.Gradient({.observations = inputs.view(), .rows = rows, .precision = precision},
                       SquaredError(targets), gradient);
      adam.Step(gradient, 1e-3, parameters);
      network.SetParameters(parameters);
    }
    return network.parameters();
  };
  for (const Precision precision : {Precision::kFloat32, Precision::kMixed, Precision::kBfloat16})
    CHECK(std::ranges::equal(train(1, precision), train(2, precision)));
}

TEST_CASE("a tile never splits a group, and a loss may run a network of its own") {
  struct Nested final : Loss {
    explicit Nested(const Case& c) : c(c) {}
    double Evaluate(Tile& tile) const override {
      CHECK(tile.rows.size() % 5 == 0);
      Table<> unused = c.targets;
      c.network.Forward(c.inputs.view(), unused.span());
      return SquaredError(c.targets).Evaluate(tile);
    }
    const Case& c;
  };
  Case c(6);
  REQUIRE(c.rows.size() == 130);
  CHECK(Distance(c.Gradient(Precision::kFloat32, Nested(c), 5),
                 c.Gradient(Precision::kFloat32, SquaredError(c.targets))) < 1e-5);
}

TEST_CASE("tanh is within 5e-7 everywhere") {
  nn::Network network({.widths = {1, 1, 1}, .bias = false});
  network.SetParameters(std::vector{1.0F, 1.0F});
  Table<> x(40001, 1);
  for (int i = 0; i < x.rows(); ++i)
    x[i][0] = static_cast<float>(std::pow((i - 20000) / 8000.0, 3));
  OnEveryTarget([&] {
    Table<> y = x;
    network.Forward(x.view(), y.span());
    CHECK((y.view().array() - x.view().array().tanh()).abs().maxCoeff() < 5e-7);
  });
}

}  // namespace
}  // namespace myna::testing
