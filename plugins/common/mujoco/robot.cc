#include "plugins/common/mujoco/robot.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace myna {
namespace {

SystemSpec SpecOf(const mjModel& model, const TaskDescription& description) {
  const RobotTask task(description, model);
  Space actions = Space::Unbounded(static_cast<int>(model.nu));
  for (int j = 0; j < model.nu; ++j) {
    if (!model.actuator_ctrllimited[j]) continue;
    actions.low[j] = model.actuator_ctrlrange[2 * j];
    actions.high[j] = model.actuator_ctrlrange[(2 * j) + 1];
  }
  return {.spaces = {.observation = Space::Unbounded(static_cast<int>(task.observed.size())),
                     .action = actions},
          .horizon = description.horizon,
          .fields = {{.name = "state",
                      .size = Physics::StateSize(model) +
                              (task.remembers_controls ? actions.size() : 0)}}};
}

}  // namespace

class Robot::Episodes final : public Batch {
 public:
  Episodes(const Robot& robot, int slots)
      : Batch(robot, slots),
        model_(robot.model()),
        description_(robot.description_),
        task_(robot.task_),
        streams_(slots, Random::Silent()),
        before_(task_.terms.size()) {
    physics_.reserve(slots);
    for (int slot = 0; slot < slots; ++slot) physics_.emplace_back(model_);
  }

  void Place(MatrixView x) {
    placed_ = true;
    for (int slot = 0; slot < size(); ++slot) {
      physics_[slot].SetState(x[slot]);
      Show(slot);
    }
  }

 private:
  void Show(int slot) {
    Physics& physics = physics_[slot];
    if (task_.senses) physics.Sense();
    physics.ReadState(mutable_states()[slot]);
    for (int j = 0; const Signal& signal : task_.observed) {
      const double limit =
          signal.source == Signal::Source::kVelocity ? description_.velocity_limit : INFINITY;
      mutable_observations()(slot, j++) = std::clamp(signal.Read(physics), -limit, limit);
    }
  }

  // The noise in a rotation turns its quaternion, and so keeps that of length 1.
  void Begin(int slot, Random& random) override {
    streams_[slot] = random;
    Physics& physics = physics_[slot];
    physics.Reset(task_.keyframe);
    std::vector<double> nudge(model_.nv);
    for (double& value : nudge)
      value = random.Uniform(-description_.start_noise, description_.start_noise);
    mj_integratePos(&model_, physics->qpos, nudge.data(), 1);
    for (int i = 0; i < model_.nv; ++i)
      physics->qvel[i] += random.Uniform(-description_.start_noise, description_.start_noise);
    Show(slot);
  }

  void Advance(MatrixView actions) override {
    for (int slot = 0; slot < size(); ++slot) {
      if (!running(slot)) continue;
      Physics& physics = physics_[slot];
      std::ranges::transform(task_.terms, before_.begin(), [&](const RobotTask::Term& term) {
        return term.signal.Read(physics);
      });
      std::ranges::copy(actions[slot], physics->ctrl);
      task_.pushes.Apply(streams_[slot], placed_ ? std::nullopt : std::optional(steps(slot)),
                         physics);
      for (int k = 0; k < description_.frame_skip; ++k) physics.Step();
      Show(slot);
      Report(slot, RewardOf(physics),
             std::ranges::any_of(task_.limits, [&](const RobotTask::Limit& limit) {
               return limit.Reached(physics);
             }));
    }
    placed_ = false;
  }

  double RewardOf(const Physics& physics) const {
    using enum RobotTask::Form;
    double sum = description_.alive_reward;
    for (size_t k = 0; k < task_.terms.size(); ++k) {
      const RobotTask::Term& term = task_.terms[k];
      const double now = term.signal.Read(physics);
      const double x =
          (term.form == kRate ? (now - before_[k]) / (model_.opt.timestep * description_.frame_skip)
                              : now) -
          term.target;
      sum += term.weight * (term.form == kSquare     ? x * x
                            : term.form == kAbsolute ? std::abs(x)
                                                     : x);
    }
    return sum;
  }

  const mjModel& model_;
  const TaskDescription& description_;
  const RobotTask& task_;
  std::vector<Physics> physics_;
  std::vector<Random> streams_;
  bool placed_ = false;
  std::vector<double> before_;  // Each term's signal before the step.
};

Robot::Robot(const std::string& text, const std::filesystem::path& file,
             const TaskDescription& description)
    : Robot(LoadModel(text, file), {.text = text, .file = file, .seconds_per_step = 0},
            description) {}

Robot::Robot(ModelPointer model, Puppet puppet, const TaskDescription& description)
    : System(SpecOf(*model, description)),
      model_(std::move(model)),
      puppet_(std::move(puppet)),
      description_(description),
      task_(description, *model_) {
  puppet_.seconds_per_step = model_->opt.timestep * description.frame_skip;
}

std::unique_ptr<Batch> Robot::Start(int slots) const {
  return std::make_unique<Episodes>(*this, slots);
}

std::vector<std::string> Robot::usual_metrics() const {
  return {"return", "survival", "imitation_loss"};
}

void Robot::Place(Batch& batch, MatrixView x) const { static_cast<Episodes&>(batch).Place(x); }

std::vector<double> Robot::Pose(VectorView state) const {
  std::vector<double> pose(state.data(), state.data() + model_->nq);
  if (task_.keyframe < 0) return pose;
  std::copy_n(model_->key_mpos + (3 * model_->nmocap * task_.keyframe), 3 * model_->nmocap,
              std::back_inserter(pose));
  std::copy_n(model_->key_mquat + (4 * model_->nmocap * task_.keyframe), 4 * model_->nmocap,
              std::back_inserter(pose));
  return pose;
}

bool Robot::Recover(VectorView observation, VectorSpan x) const {
  std::call_once(recovery_made_, [this] {
    recovery_.emplace(*this, *this, task_, *model_, description_.velocity_limit);
  });
  return recovery_->Recover(observation, x);
}

}  // namespace myna
