#include "tests/contract/in_units.h"

#include <cmath>
#include <utility>

#include "core/expert.h"
#include "core/simple_system.h"

namespace myna::testing {
namespace {

std::vector<double> Limit(const Units& units, double side) {
  const Eigen::Array2d limit = units.action_zero + side * units.action_unit * Eigen::Array2d(3, 2);
  return {limit.begin(), limit.end()};
}

class Plant final : public SimpleSystem {
 public:
  explicit Plant(const Units& units)
      : SimpleSystem(3, Space::Box(Limit(units, -1), Limit(units, 1)), 30), units_(units) {}

  void Begin(Random& random, VectorSpan x) const override {
    const double first = random.Uniform(-0.8, 1.2);
    x = units_.state_zero + units_.state_unit * Eigen::Array3d(first, 0.5 * random.Normal(), 0);
  }

  Outcome Step(VectorView state, VectorView action, Random& random,
               VectorSpan next) const override {
    const Eigen::Array3d x = (state.array() - units_.state_zero) / units_.state_unit;
    const Eigen::Array2d u = (action.array() - units_.action_zero) / units_.action_unit;
    const Eigen::Array3d rate(x[1], std::sin(x[0]) + (0.3 * x[2]) + u[0] + (0.02 * random.Normal()),
                              x[0] - x[2] + u[1]);
    next = units_.state_zero + units_.state_unit * (x + 0.2 * rate);
    return {.reward = -units_.reward_unit * (x.square().sum() + (0.1 * u.square().sum()))};
  }

 private:
  Units units_;
};

class Regulator final : public FeedbackExpert {
 public:
  explicit Regulator(Units units) : units_(std::move(units)) {}

  void Act(VectorView state, VectorSpan action) const override {
    const Eigen::Array3d x = (state.array() - units_.state_zero) / units_.state_unit;
    action =
        units_.action_zero + units_.action_unit * Eigen::Array2d((-3 * x[0]) - (2.5 * x[1]),
                                                                 -std::tanh(x[2]) - (0.5 * x[0]));
  }

 private:
  Units units_;
};

}  // namespace

Units Units::Drawn(int64_t seed) {
  Random random(seed, "units");
  Units units;
  const auto draw = [&](double& unit, double& zero) {
    unit = std::pow(10.0, random.Uniform(-6, 6));
    const double spreads = std::pow(10.0, random.Uniform(0, 6));
    zero = unit * spreads * (random.Below(2) == 0 ? 0.5 : -0.5);
  };
  for (int j = 0; j < 3; ++j) draw(units.state_unit[j], units.state_zero[j]);
  for (int j = 0; j < 2; ++j) draw(units.action_unit[j], units.action_zero[j]);
  units.reward_unit = std::pow(10.0, random.Uniform(-6, 6));
  return units;
}

Rig RigIn(const Units& units) {
  Rig rig;
  rig.WithSystem(std::make_unique<Plant>(units)).WithExpert(std::make_unique<Regulator>(units));
  return rig;
}

Table<> Probe(const Policy& policy, const Units& units) {
  Table<> x = RandomRows(50, 3);
  for (int i = 0; i < x.rows(); ++i)
    x[i] = units.state_zero + units.state_unit * 0.4 * x[i].array();
  Table<> u = Actions(policy, x);
  for (int i = 0; i < u.rows(); ++i) u[i] = (u[i].array() - units.action_zero) / units.action_unit;
  return u;
}

}  // namespace myna::testing
