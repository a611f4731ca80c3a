#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "core/expert.h"
#include "core/simple_system.h"
#include "core/toml.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

using Vector = Eigen::Vector2d;

constexpr double kZero = 101325;

// x' = x + u + noise about kZero, with starts within 1 of it. The second state is a parameter,
// which starts within 1 of 5; or, if the plant `travels`, a distance that only grows.
class Vessel final : public SimpleSystem {
 public:
  struct Settings {
    double noise = 0;
    bool travels = false;
    double wall = INFINITY;  // An episode ends this far out.
  };

  explicit Vessel(Settings settings)
      : SimpleSystem(2, Space::Unbounded(1), 50), settings_(settings) {}

  void Begin(Random& random, VectorSpan x) const override {
    x[0] = kZero + random.Uniform(-1, 1);
    x[1] = 5 + random.Uniform(-1, 1);
  }
  Outcome Step(VectorView x, VectorView u, Random& random, VectorSpan next) const override {
    next << x[0] + u[0] + (settings_.noise * random.Normal()), x[1] + (settings_.travels ? 1 : 0);
    return {.reward = -std::abs(x[0] - kZero),
            .terminated = std::abs(next[0] - kZero) > settings_.wall};
  }

 private:
  Settings settings_;
};

using Law = std::function<double(double error, double parameter)>;

class Controller final : public FeedbackExpert {
 public:
  explicit Controller(Law law) : law_(std::move(law)) {}
  void Act(VectorView x, VectorSpan u) const override { u[0] = law_(x[0] - kZero, x[1]); }

 private:
  Law law_;
};

// u = gain e + bias + height (tanh(sharpness (e − edge)) + tanh(sharpness (e + edge))) + lean (p −
// 5).
struct Shape {
  double gain = -0.5;
  double bias = 0;
  double height = 0;
  double sharpness = 1;
  double edge = 0;
  double lean = 0;
};

class Shaped final : public Policy {
 public:
  Shaped(const Spaces& spaces, Shape shape) : Policy(spaces), shape_(shape) { Describe(graph_); }

  void Evaluate(MatrixView x, MatrixSpan u) const override {
    u = Interpret(graph_, Table<>(x)).view();
  }
  int Describe(Graph& graph) const override {
    const auto affine = [&](int input, const Eigen::MatrixXd& weights,
                            const Eigen::VectorXf& bias) {
      return graph.Add(Graph::Affine{
          .input = input, .weights = Table<float>(weights), .bias = {bias.begin(), bias.end()}});
    };
    const Shape& s = shape_;
    const int centred = graph.Add(Graph::Rescale{
        .input = Graph::kObservation, .shift = {kZero, 5}, .scale = {1, 1}, .offset = {0, 0}});
    const int linear = affine(centred, Vector(s.gain, s.lean),
                              Eigen::VectorXf::Constant(1, static_cast<float>(s.bias)));
    const int inner = affine(centred, Eigen::Matrix2d{{s.sharpness, s.sharpness}, {0, 0}},
                             (s.sharpness * s.edge * Vector(-1, 1)).cast<float>());
    const int bent =
        affine(graph.Add(Graph::Activate{.input = inner, .activation = Activation::kTanh}),
               Vector(s.height, s.height), Eigen::VectorXf::Zero(1));
    return graph.Add(Graph::WeightedSum{.inputs = {linear, bent}, .weights = {1, 1}});
  }

 private:
  Shape shape_;
  Graph graph_;
};

double Halving(double error, double /*parameter*/) { return -0.5 * error; }

Config Search(Shape shape, Vessel::Settings settings = {}, const Law& expert = Halving,
              const std::string& options = "") {
  Rig rig;
  rig.WithSystem(std::make_unique<Vessel>(settings));
  if (expert) rig.WithExpert(std::make_unique<Controller>(expert));
  const Shaped policy(*rig.context.spaces, shape);
  return Findings(rig, "counterexample; starts = 32" + options, &policy);
}

std::string CauseOf(const Config& found) {
  std::string cause = *found.Find("survey")->Find("cause")->If<std::string>();
  CHECK(NumberAt(found, "falsified") == (cause == "none" ? 0 : 1));
  return cause;
}

TEST_CASE("each way of missing the goal is named, far from the origin, with an expert or without") {
  for (const Law& expert : {Law(Halving), Law()}) {
    const auto cause = [&](Shape shape) {
      return CauseOf(Search(shape, {}, expert, "; steps = 256"));
    };
    CHECK(cause({}) == "none");
    CHECK(cause({.gain = -0.1}) == "none");
    CHECK(cause({.bias = 0.02}) == "offset");
    CHECK(cause({.gain = 0}) == "stall");
    CHECK(cause({.gain = -1e-3}) == "no_convergence");
    CHECK(cause({.gain = 0, .bias = 1e-4}) == "drift");
    CHECK(cause({.gain = 0.01}) == "escape");
    CHECK(cause({.gain = -2}) == "cycle");
    CHECK(cause({.height = -5e-4, .sharpness = 3000}) == "cycle");  // Well within the tolerance.
    CHECK(cause({.height = 0.2, .sharpness = 50, .edge = 0.5}) == "second_rest");
    CHECK(cause({.height = 1e-4, .sharpness = 1e4}) == "unstable");
  }
}

TEST_CASE("the share that settles is that of the starts inside the basin") {
  const Config found = Search({.height = 0.2, .sharpness = 500, .edge = 0.5}, {}, Halving, "");
  CHECK(NumberAt(found, "survey.settled_share") == doctest::Approx(0.5).epsilon(0.25).scale(1));
  CHECK(NumberAt(Search({}), "survey.settled_share_bound") ==
        doctest::Approx(std::pow(0.05, 1.0 / 32)));
}

TEST_CASE("the worst start is one that the system can have, and replays the same") {
  const Config found = Search({.gain = 0.01});
  const auto start = OptionType<std::vector<double>>::Read(*found.Find("start"));
  CHECK(std::abs(start[0] - kZero) <= 1);
  CHECK(std::abs(start[1] - 5) <= 1);
  const Config again =
      Search({.gain = 0.01}, {}, Halving, "; start = " + InlineToml(*found.Find("start")));
  CHECK_FALSE(FirstDifference(*found.Find("path"), *again.Find("path")));
}

TEST_CASE("a goal that depends on a parameter is the expert's from the same start") {
  const Law tracking = [](double error, double parameter) { return 0.5 * (parameter - 5 - error); };
  CHECK(CauseOf(Search({.lean = 0.5}, {}, tracking)) == "none");
  CHECK(CauseOf(Search({.lean = 0.4}, {}, tracking)) == "offset");
}

TEST_CASE("a coordinate on which nothing depends need not stop") {
  CHECK(CauseOf(Search({}, {.travels = true})) == "none");
}

TEST_CASE("noise falsifies only a loop that it drives away") {
  CHECK(CauseOf(Search({}, {.noise = 0.3})) == "none");
  const Shape cliff{.height = 5, .sharpness = 50, .edge = 1.2};
  CHECK(CauseOf(Search(cliff)) == "none");
  CHECK(CauseOf(Search(cliff, {.noise = 0.3})) == "noise");
}

TEST_CASE("with no expert, noise that carries every run to another resting place falsifies") {
  const Shape cliff{.height = 5, .sharpness = 50, .edge = 1.05};
  CHECK(CauseOf(Search(cliff, {.noise = 0.5}, Law())) == "noise");
}

TEST_CASE("a crash is no goal, even if the expert crashes too") {
  const Law pushing = [](double error, double /*parameter*/) { return 0.5 * error; };
  CHECK(CauseOf(Search({.gain = 0.5}, {.wall = 3}, pushing)) == "termination");
}

TEST_CASE("a slow expert excuses a slow policy, but no offset") {
  const Law slow = [](double error, double /*parameter*/) { return -2e-4 * error; };
  CHECK(CauseOf(Search({.gain = -2e-4}, {}, slow)) == "none");
  CHECK(CauseOf(Search({.bias = 0.05}, {}, slow)) == "offset");
  CHECK(CauseOf(Search({.gain = -4e-4, .bias = 2e-5}, {}, slow)) != "none");
}

TEST_CASE("an overshoot past a limit falsifies") {
  const std::string limits = "; low = [0, -inf]; high = [101325.5, inf]";
  CHECK(CauseOf(Search({.gain = -1}, {}, Halving, limits)) == "none");
  const Config found = Search({.gain = -1.8}, {}, Halving, limits);
  CHECK(CauseOf(found) == "limit");
  CHECK(NumberAt(found, "excess") == doctest::Approx(0.6).epsilon(0.03));
}

double Falsified(const std::string& system, const char* expert = "zero") {
  Rig rig;
  return NumberAt(Findings(rig.WithSystem(system).WithExpert(expert), "counterexample"),
                  "falsified");
}

TEST_CASE("an expert may be slow, but may not grow or circle") {
  CHECK(Falsified("linear; a = [[0.998, 1], [0, 0.998]]; b = [1, 1]") == 0);
  CHECK(Falsified("scalar_igs; p = 3") == 0);
  CHECK(Falsified("linear; a = 1.00005; b = 1") == 1);
  CHECK(Falsified("linear; a = [[0, 1], [-1, 0]]; b = [1, 1]") == 1);
}

TEST_CASE("a saturated regulator is falsified only if the starts reach past what it can hold") {
  // With |u| ≤ 1 the state escapes from beyond 1.
  CHECK(Falsified("linear; a = 2; b = 1; input_limit = 1; start_deviation = 2", "lqr") == 1);
  CHECK(Falsified("linear; a = 2; b = 1; input_limit = 1; start_deviation = 0.2", "lqr") == 0);
}

}  // namespace
}  // namespace myna::testing
