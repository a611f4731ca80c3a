#include <memory>
#include <vector>

#include "core/drawable.h"
#include "core/plugin.h"
#include "core/system.h"
#include "plugins/common/mujoco/pushes.h"
#include "plugins/systems/laikago/model.h"
#include "plugins/systems/laikago/trotter.h"

namespace myna {
namespace {

struct Settings {
  int horizon = 1000;
  double speed = 0.3;
  bool velocities = false;
  Pushes::Options pushes{.force = {20, 40}};

  void Declare(Schema& schema) {
    schema.Add("horizon", horizon, "The most ticks, of 10 ms, in an episode.").AtLeast(1);
    schema.Add("speed", speed, "The commanded speed to the left, in m/s.");
    schema.Add("velocities", velocities, "Also observe the trunk's angular and linear velocity.");
    pushes.Declare(schema);
  }
};

constexpr int kStateSize = 19 + 18;
constexpr int kTrunk = 1;

class Trotters final : public Batch {
 public:
  Trotters(const System& system, int slots, const mjModel& model, const Settings& settings,
           const Pushes& pushes)
      : Batch(system, slots),
        model_(model),
        velocities_(settings.velocities),
        pushes_(pushes),
        streams_(slots, Random::Silent()) {
    robots_.reserve(slots);
    for (int slot = 0; slot < slots; ++slot) robots_.emplace_back(model, settings.speed);
  }

 private:
  void Begin(int slot, Random& random) override {
    streams_[slot] = random;
    robots_[slot].Reset();
    Show(slot);
  }

  void Advance(MatrixView actions) override {
    for (int slot = 0; slot < size(); ++slot) {
      if (!running(slot)) continue;
      pushes_.Apply(streams_[slot], steps(slot), robots_[slot].physics());
      robots_[slot].Tick(actions[slot]);
      Show(slot);
      Report(slot, 0, robots_[slot].fallen());
    }
  }

  void Show(int slot) {
    const Trotter& robot = robots_[slot];
    Eigen::Matrix<double, 3, kLegs> feet;
    Eigen::Vector4d standing;
    for (int leg = 0; leg < kLegs; ++leg) {
      feet.col(leg) = robot.Foot(leg);
      standing[leg] = robot.standing(leg) ? 1 : 0;
    }
    VectorSpan seen = mutable_observations()[slot];
    seen.head<14>() << robot.attitude().head<2>(), (feet * standing.asDiagonal()).reshaped();
    if (velocities_) seen.tail<6>() << robot.spin(), robot.velocity();

    VectorSpan fields = mutable_states()[slot];
    robot.physics().ReadState({fields.data(), kStateSize});
    // MuJoCo keeps the inertia as the model gives it, along the trunk's own axes.
    const Eigen::Matrix3d inertia =
        robot.tilt() * Eigen::Vector3d::Map(model_.body_inertia + (3 * kTrunk)).asDiagonal() *
        robot.tilt().transpose();
    fields.tail(fields.size() - kStateSize) << fields[1], robot.attitude(), robot.spin(),
        robot.velocity(), robot.command(), standing, (robot.tilt() * feet).reshaped(),
        model_.body_subtreemass[kTrunk], inertia.reshaped();
  }

  const mjModel& model_;
  bool velocities_;
  const Pushes& pushes_;
  std::vector<Trotter> robots_;
  std::vector<Random> streams_;
};

/// Section 5.4 and Appendix B of the stability paper.
class Laikago final : public System, public Drawable {
 public:
  using Options = Settings;

  Laikago(Options& options, const Context& /*context*/)
      : System({.spaces = {.observation = Space::Unbounded(options.velocities ? 20 : 14),
                           .action = Space::Unbounded(3 * kLegs)},
                .horizon = options.horizon,
                .fields = {{"state", kStateSize},
                           {"y", 1},
                           {"attitude", 3},
                           {"spin", 3},
                           {"velocity", 3},
                           {"command", 3},
                           {"standing", kLegs},
                           {"feet", 3 * kLegs},
                           {"mass", 1},
                           {"inertia", 9}}}),
        options_(options),
        model_(LoadModel(LaikagoModel(), {})),
        pushes_(options.pushes, kTrunk) {}

  bool rewarded() const override { return false; }
  std::vector<std::string> usual_metrics() const override { return {"survival", "imitation_loss"}; }
  std::unique_ptr<Batch> Start(int slots) const override {
    return std::make_unique<Trotters>(*this, slots, *model_, options_, pushes_);
  }
  Puppet puppet() const override {
    return {.text = LaikagoModel(), .seconds_per_step = Trotter::kSubsteps * model_->opt.timestep};
  }

 private:
  Options options_;
  ModelPointer model_;
  Pushes pushes_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::Laikago, "laikago",
    "A four-legged robot that trots sideways. The actions are the ground's forces on its feet.")
