#include <limits>
#include <optional>

#include "core/formatted.h"
#include "core/memory.h"
#include "core/plugin.h"
#include "plugins/common/control/driven_map.h"
#include "plugins/common/control/linear_quadratic.h"
#include "plugins/common/control/matrix_options.h"

namespace myna {
namespace {

struct LinearOptions : EpisodeOptions {
  std::optional<Table<>> a;
  std::optional<Table<>> b;
  std::optional<int> states;
  std::optional<int> actions;
  std::optional<int64_t> seed;
  Table<> q = Scalar(1);
  Table<> r = Scalar(1);
  Table<> input_limit = Scalar(std::numeric_limits<double>::infinity());
  Table<> noise = Scalar(0);

  void Declare(Schema& schema) {
    schema.Add("a", a,
               "A, states by states, in discrete time. Without a and b, both are drawn at random.");
    schema.Add("b", b, "B, states by actions.");
    schema.Add("states", states, "Size of a random system's state. By default 4.").AtLeast(1);
    schema.Add("actions", actions, "Size of a random system's action. By default 2.").AtLeast(1);
    schema.Add("seed", seed, "Draws a random system. By default, the run's seed.").AtLeast(0);
    schema.Add("q", q,
               "Q in the cost x'Qx + u'Ru: a matrix, its diagonal, or a multiple of the identity.");
    schema.Add("r", r, "R in the cost, likewise.");
    schema.Add("input_limit", input_limit, "The largest size of each action, or one for all.")
        .Above(0)
        .AllowInfinite();
    schema
        .Add("noise", noise,
             "Deviation of the normal noise added to each state at each step, or one for all.")
        .AtLeast(0);
    EpisodeOptions::Declare(schema);
  }
};

struct Plant {
  Table<> a;
  Table<> b;
};

Plant Draw(LinearOptions& options, const Context& context) {
  const int n = *(options.states = options.states.value_or(4));
  const int m = *(options.actions = options.actions.value_or(2));
  options.seed = options.seed.value_or(context.seed);
  // The experts and certificates hold a dozen matrices of each size.
  RequireMemory(12 * sizeof(double) * ((1.0 * n * n) + (1.0 * m * m)),
                Formatted("system.states = {} and system.actions = {}", n, m));
  Plant plant{.a = {n, n}, .b = {n, m}};
  Random random(*options.seed, "system");
  for (int i = 0; i < n; ++i) random.Normal(plant.a[i], 1 / std::sqrt(n));
  for (int i = 0; i < n; ++i) random.Normal(plant.b[i]);
  return plant;
}

Plant MakePlant(LinearOptions& options, const Context& context) {
  if (!options.a && !options.b) return Draw(options, context);
  if (!options.a || !options.b) {
    throw InputError(
        "system.a and system.b go together. Give both, or neither for a random system.");
  }
  if (options.states || options.actions || options.seed) {
    throw InputError(
        "system.states, system.actions and system.seed are for a random system. With system.a and "
        "system.b, leave them out.");
  }
  const int n = static_cast<int>(options.a->rows());
  RequireShape(*options.a, n, n, "system.a", "square");
  RequireShape(*options.b, n, static_cast<int>(options.b->columns()), "system.b",
               "a row for each row of system.a, and a column for each action");
  return {.a = *options.a, .b = *options.b};
}

Space Limits(const Table<>& given, int size) {
  const std::vector<double> high = VectorOption(given, size, "system.input_limit");
  std::vector<double> low = high;
  for (double& limit : low) limit = -limit;
  return Space::Box(low, high);
}

class Linear final : public SimpleSystem,
                     public ControlAffine,
                     public LinearQuadratic,
                     public KnownGoal,
                     public KnownSpreads {
 public:
  using Options = LinearOptions;

  Linear(Options& options, const Context& context) : Linear(MakePlant(options, context), options) {}

  void Begin(Random& random, VectorSpan x) const override { start_.Draw(random, x); }

  Outcome Step(VectorView x, VectorView u, Random& random, VectorSpan next) const override {
    double cost = 0;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      next[i] = plant_.a[i].dot(x) + plant_.b[i].dot(u) +
                (noise_[i] > 0 ? noise_[i] * random.Normal() : 0);
      cost += x[i] * q_[i].dot(x);
    }
    for (Eigen::Index j = 0; j < u.size(); ++j) cost += u[j] * r_[j].dot(u);
    return {.reward = -cost};
  }

  std::vector<double> goal_state() const override { return std::vector(state_size(), 0.0); }
  std::vector<double> start_spreads() const override { return start_.deviations(); }

  bool diagonal_gain() const override { return false; }
  void Gain(VectorView /*x*/, MatrixSpan g) const override { g = b(); }
  MatrixView a() const override { return plant_.a.view(); }
  MatrixView b() const override { return plant_.b.view(); }
  MatrixView q() const override { return q_.view(); }
  MatrixView r() const override { return r_.view(); }

 private:
  Linear(const Plant& plant, const Options& options)
      : SimpleSystem(plant.a.rows(), Limits(options.input_limit, plant.b.columns()),
                     options.horizon),
        plant_(plant),
        q_(WeightOption(options.q, plant.a.rows(), /*definite=*/false, "system.q")),
        r_(WeightOption(options.r, plant.b.columns(), /*definite=*/true, "system.r")),
        noise_(VectorOption(options.noise, plant.a.rows(), "system.noise")),
        start_(options, plant.a.rows()) {}

  Plant plant_;
  Table<> q_;
  Table<> r_;
  std::vector<double> noise_;
  NormalStart start_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Linear, "linear",
            "x' = A x + B u, from your matrices or a random draw, with a quadratic cost.")
