#include "plugins/common/mujoco/recovery.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace myna {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// Whether adding any of `shifts` to one position changes nothing that is seen or paid in the next
// step, along an episode of random actions.
bool IsSymmetry(const System& system, const SettableState& settable, int position,
                const std::vector<double>& shifts) {
  constexpr int kSteps = 30;
  constexpr double kTolerance = 1e-7;
  const int slots = 1 + static_cast<int>(shifts.size());
  const std::unique_ptr<Batch> batch = system.Start(slots);
  Random random(0, "symmetry");
  Table<> actions(slots, system.spaces().action.size());
  batch->Reset(0, random);
  for (int t = 0; t < kSteps; ++t) {
    Table<> x(batch->states()[0].transpose().replicate(slots, 1));
    random.Normal(actions[0]);
    for (int slot = 0; slot < slots; ++slot) {
      batch->Reset(slot, Random::Silent());
      if (slot > 0) x[slot][position] += shifts[slot - 1];
      actions[slot] = actions.view()[0];
    }
    settable.Place(*batch, x.view());
    system.spaces().action.Clip(actions.span());
    batch->Step(actions.view());
    if (batch->ending(0) == Ending::kDiverged) return t > 0;
    const VectorView seen = batch->observations()[0];
    for (int slot = 1; slot < slots; ++slot) {
      const bool same = ((batch->observations()[slot] - seen).array().abs() <=
                         kTolerance * (1 + seen.array().abs()))
                            .all() &&
                        std::abs(batch->reward(slot) - batch->reward(0)) <=
                            kTolerance * (1 + std::abs(batch->reward(0))) &&
                        batch->ending(slot) == batch->ending(0);
      if (!same) return false;
    }
  }
  return true;
}

// Whether anything but a plane, which is the same all along, could be hit by moving this body.
bool HasObstacles(const mjModel& model, int body) {
  for (int geom = 0; geom < model.ngeom; ++geom) {
    if (model.body_rootid[model.geom_bodyid[geom]] != model.body_rootid[body] &&
        model.geom_type[geom] != mjGEOM_PLANE &&
        (model.geom_contype[geom] | model.geom_conaffinity[geom]) != 0)
      return true;
  }
  return false;
}

}  // namespace

Recovery::Recovery(const System& system, const SettableState& settable, const RobotTask& task,
                   const mjModel& model, double velocity_limit)
    : task_(task),
      model_(model),
      velocity_limit_(velocity_limit),
      unobserved_(system.state_size(), std::nan("")) {
  using enum Signal::Source;
  // A step sets the controls anew, so only the rate of a reward can need the last.
  if (std::ranges::none_of(task.terms, [&](const RobotTask::Term& term) {
        return term.form == RobotTask::Form::kRate && ReadsControls(term.signal, model);
      }))
    std::fill(unobserved_.begin() + Physics::StateSize(model), unobserved_.end(), 0);

  for (int joint = 0; joint < model.njnt; ++joint) {
    const int type = model.jnt_type[joint];
    const int first = model.jnt_qposadr[joint];
    const int end = first + (type == mjJNT_FREE ? 3 : type == mjJNT_BALL ? 0 : 1);
    const bool limited = model.jnt_limited[joint] != 0;
    const double low = model.jnt_range[2 * joint];
    const double high = model.jnt_range[(2 * joint) + 1];
    for (int position = first; position < end; ++position) {
      if (ColumnOf(kPosition, position)) continue;
      const std::optional<int> cosine = ColumnOf(kCosine, position);
      const std::optional<int> sine = ColumnOf(kSine, position);
      if (cosine && sine) {
        if (limited ? high - low < kTurn : IsSymmetry(system, settable, position, {kTurn, -kTurn}))
          angles_.push_back({position, *cosine, *sine, limited ? (low + high) / 2 : 0});
      } else if (!limited && !HasObstacles(model, model.jnt_bodyid[joint]) &&
                 IsSymmetry(system, settable, position, {0.37, 100, -100})) {
        unobserved_[position] = model.qpos0[position];
      }
    }
  }
}

std::optional<int> Recovery::ColumnOf(Signal::Source source, int index) const {
  const auto found = std::ranges::find_if(task_.observed, [&](const Signal& signal) {
    return signal.source == source && signal.index == index;
  });
  if (found == task_.observed.end()) return std::nullopt;
  return static_cast<int>(found - task_.observed.begin());
}

bool Recovery::Recover(VectorView observation, VectorSpan x) const {
  using enum Signal::Source;
  x = View(unobserved_);
  for (int j = 0; j < observation.size(); ++j) {
    const Signal& signal = task_.observed[j];
    if (signal.source == kPosition) x[signal.index] = observation[j];
    if (signal.source == kVelocity && std::abs(observation[j]) < velocity_limit_)
      x[model_.nq + signal.index] = observation[j];
    if (signal.source == kAction) x[Physics::StateSize(model_) + signal.index] = observation[j];
  }
  for (const Angle& angle : angles_) {
    const double wrapped = std::atan2(observation[angle.sine], observation[angle.cosine]);
    x[angle.position] = angle.middle + std::remainder(wrapped - angle.middle, kTurn);
  }
  // Delays and MuJoCo's plugins keep state that is not in x.
  return !x.hasNaN() && model_.nhistory == 0 && model_.npluginstate == 0;
}

}  // namespace myna
