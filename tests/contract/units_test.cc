// Units and zeros are the user's choice, and change no result beyond rounding.

#include <cmath>

#include "core/error.h"
#include "core/formatted.h"
#include "core/metric.h"
#include "core/optimizer.h"
#include "core/reward.h"
#include "core/toml.h"
#include "core/trainable.h"
#include "tests/contract/in_units.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

constexpr int kDraws = 3;

struct Setup {
  std::string learner;
  std::string policy = "mlp; hidden = [16]";
  bool expert = true;  // Whether the policy can see one, and so be pinned at its equilibrium.
};

// Training magnifies rounding, so it is kept short.
Table<> Learn(const Setup& setup, const Units& units) {
  Rig rig = RigIn(units);
  const bool recorded = !setup.expert || setup.learner.starts_with("gail");
  if (recorded) rig.WithDemonstrations(8);
  if (!setup.expert) rig.context.expert = nullptr;
  rig.WithPolicy(setup.policy);
  const auto learner = rig.Make<Learner>(WithAny(Learner::kKind, setup.learner,
                                                 {"trajectories = 8", "rounds = 2", "steps = 20",
                                                  "final_steps = 20", "precision = 'float32'"}));
  for (int round = 0; round < 2 && learner->progress() < 1; ++round) learner->Iterate();
  const auto* trainable = dynamic_cast<const Trainable*>(&learner->policy());
  if (trainable != nullptr && !trainable->is_calibrated())
    throw MismatchError("it has not looked at any data");
  return Probe(learner->policy(), units);
}

void CheckSameInAnyUnits(const Setup& setup) {
  CAPTURE(setup.learner);
  CAPTURE(setup.policy);
  const Table<> usual = Learn(setup, {});
  const double spread = (usual.view().rowwise() - usual.view().colwise().mean()).norm();
  REQUIRE(spread > 0);
  for (int seed = 0; seed < kDraws; ++seed) {
    const double change = (Learn(setup, Units::Drawn(seed)).view() - usual.view()).norm() / spread;
    CHECK(change < 0.02);
  }
}

// A plugin that needs more than the plant has is not this suite's concern.
void CheckIfItFits(const Setup& setup) {
  try {
    Learn(setup, {});
  } catch (const MismatchError&) {
    if (OnlySubject()) return;
    throw;
  }
  CheckSameInAnyUnits(setup);
}

// Returns `key = { ... }` for a nested component's Spec.
std::string Nested(Kind kind, const std::string& spec, const std::vector<std::string>& options) {
  return Formatted("{} = {}", kind.name, InlineToml(Spec(WithAny(kind, spec, options))));
}

std::string SmallOptimizer(const std::string& spec = "ppo") {
  return Nested(Optimizer::kKind, spec,
                {"slots = 8", "steps = 32", "epochs = 1", "precision = 'float32'"});
}

constexpr const char* kUnitsCure =
    "Measure float32 rows from Policy::origin, after Trainable::OfferOrigin, and divide each "
    "column "
    "by its spread before you take a norm.";

TEST_CASE("a learner learns the same whatever the units and zeros" * Cure(kUnitsCure)) {
  for (std::string name : Every(Learner::kKind)) {
    name = WithAny(Learner::kKind, name,
                   {SmallOptimizer(), "reward = { name = 'fourier', precision = 'float32' }"});
    CheckIfItFits({.learner = name});
  }
  if (OnlySubject()) return;
  for (const char* learner : {"bc", "gail", "rl"})
    CheckSameInAnyUnits(
        {.learner =
             WithAny(Learner::kKind, learner,
                     {SmallOptimizer(), "reward = { name = 'fourier', precision = 'float32' }"}),
         .expert = false});
  for (const char* options :
       {"jacobian_weight = 1", "noise = 0.3; adaptive_noise = true", "certificate = 'quadratic'",
        "certificate = { name = 'neural', steps = 20 }", "trust_region = 'explicit'"}) {
    CheckSameInAnyUnits({.learner = Formatted("cmile; {}", options)});
    CheckSameInAnyUnits({.learner = Formatted("cmile; {}", options),
                         .policy = "mlp; hidden = [16]; zero_at_origin = false"});
  }
}

TEST_CASE("a policy learns the same whatever the units and zeros" * Cure(kUnitsCure)) {
  for (const std::string& name : Every(Policy::kKind)) {
    if (name != "agent") CheckIfItFits({.learner = "bc", .policy = name, .expert = false});
  }
}

TEST_CASE("an optimizer learns the same whatever the units and zeros" * Cure(kUnitsCure)) {
  for (const std::string& name : Every(Optimizer::kKind))
    CheckIfItFits({.learner = "rl; " + SmallOptimizer(name), .expert = false});
}

TEST_CASE("a reward teaches the same whatever the units and zeros" * Cure(kUnitsCure)) {
  for (const std::string& name : Every(Reward::kKind)) {
    CheckIfItFits({.learner = Formatted("gail; {}; {}", SmallOptimizer(),
                                        Nested(Reward::kKind, name, {"precision = 'float32'"})),
                   .expert = false});
  }
}

// Returns each metric's figures for a clone that is far enough from the expert to tell them apart.
std::vector<double> FiguresOf(const std::string& spec, const std::vector<std::string>& keys,
                              const Units& units) {
  Rig rig = RigIn(units);
  rig.WithDemonstrations(8).WithPolicy("linear");
  Finish(*rig.Make<Learner>("bc; steps = 400; learning_rate = 0.03; precision = 'float32'"));
  if (keys.empty()) {
    const Trajectory own = rig.Play(rig.context.policy, 1)[0];
    const auto metric = rig.Make<EpisodeMetric>(spec);
    return {metric->Score(own, metric->compares() ? rig.Play(nullptr, 1)[0] : own)};
  }
  const Config findings = Findings(rig, spec, rig.context.policy);
  std::vector<double> figures;
  figures.reserve(keys.size());
  for (const std::string& key : keys) figures.push_back(NumberAt(findings, key));
  return figures;
}

void CheckMetrics() {
  const std::vector<std::pair<std::string, std::vector<std::string>>> metrics{
      {"goal_error; scaled = true", {}},
      {"final_deviation; scaled = true", {}},
      {"discrepancy; scaled = true", {}},
      {"imitation_loss; scaled = true", {}},
      {"held_out_error", {"unexplained_share", "unexplained_by_repeating"}},
      {"r_distance; reward = { name = 'fourier', precision = 'float32' }", {"value"}},
      {"spectral_radius", {"value"}},
      {"counterexample; starts = 32",
       {"falsified", "survey.settled_share", "survey.settling_steps"}},
      {"incremental_gain", {"exponent", "zeta", "gamma"}},
      {"certificate_decrease", {"value", "worst_ratio"}},
      {"discrepancy_bound", {"value", "igs_bound", "gronwall_growth"}},
      {"sample_complexity; alpha = 0.5; rounds = 2; trajectories = 8", {"conditions.most_alpha"}}};
  // A clone's small errors change by some percent with rounding. Units would change them by far
  // more.
  for (const auto& [spec, keys] : metrics) {
    CAPTURE(spec);
    const std::vector<double> usual = FiguresOf(spec, keys, {});
    for (int seed = 0; seed < kDraws; ++seed) {
      const std::vector<double> found = FiguresOf(spec, keys, Units::Drawn(seed));
      for (size_t k = 0; k < usual.size(); ++k)
        CHECK(found[k] == doctest::Approx(usual[k]).epsilon(0.1).scale(0.01));
    }
  }
}

// The linear plant has no zeros to choose.
Table<> Regulate(const std::string& expert, const Units& units) {
  const Eigen::Vector3d x = units.state_unit;
  const Eigen::Vector2d u = units.action_unit;
  const auto text = [](const Eigen::MatrixXd& matrix) {
    return InlineToml(OptionType<Table<>>::Write(Table<>(matrix)));
  };
  const Eigen::Matrix3d a{{1.05, 0.2, 0}, {0, 1, 0.2}, {0.1, 0, 0.9}};
  const Eigen::Matrix<double, 3, 2> b{{0.02, 0}, {0.2, 0.05}, {0, 0.3}};
  const Eigen::Matrix3d q{{2, 1, 0}, {1, 1, 0}, {0, 0, 0}};
  const Eigen::Matrix2d r{{0.1, 0.02}, {0.02, 0.3}};
  Rig rig;
  rig.WithSystem(Formatted(
      "linear; horizon = 20; a = {}; b = {}; q = {}; r = {}; input_limit = {}; start_deviation = "
      "{}",
      text(x.asDiagonal() * a * x.cwiseInverse().asDiagonal()),
      text(x.asDiagonal() * b * u.cwiseInverse().asDiagonal()),
      text(units.reward_unit * x.cwiseInverse().asDiagonal() * q * x.cwiseInverse().asDiagonal()),
      text(units.reward_unit * u.cwiseInverse().asDiagonal() * r * u.cwiseInverse().asDiagonal()),
      text(u), text(x)));
  rig.WithExpert(expert == "lqr" ? expert
                                 : Formatted("{}; soft = true; state_limit = {}", expert,
                                             text(x.cwiseProduct(Eigen::Vector3d(1e5, 0.8, 2)))));
  Table<> actions(0, 2);
  for (const Trajectory& episode : rig.Play(nullptr, 10)) {
    for (int t = 0; t < episode.steps(); ++t)
      actions.Append(View(Eigen::VectorXd(episode.actions[t].cwiseQuotient(u))));
  }
  CHECK(rig.context.expert->warnings().empty());
  return actions;
}

void CheckExperts() {
  for (const char* expert : {"lqr", "linear_mpc"}) {
    CAPTURE(std::string(expert));
    const Table<> usual = Regulate(expert, {});
    for (int seed = 0; seed < 20; ++seed)
      CHECK((Regulate(expert, Units::Drawn(seed)).view() - usual.view()).cwiseAbs().maxCoeff() <
            1e-4);
  }
}

// Another's metric or expert may well be in the plant's units.
TEST_CASE("Myna's own analyses and experts find the same whatever the units and zeros") {
  if (OnlySubject()) return;
  CheckMetrics();
  CheckExperts();
}

}  // namespace
}  // namespace myna::testing
