#include "plugins/common/mujoco/task.h"

#include <algorithm>

#include "core/formatted.h"

namespace myna {
namespace {

int IdOf(const std::string& name, std::string_view key, std::vector<std::string> names) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  std::erase(names, "");
  throw InputError(Formatted("system.{} is \"{}\", which the model does not have. {}", key, name,
                             Suggest(name, names)));
}

int PushedBody(const TaskDescription& description, const mjModel& model) {
  if (model.nv == 0) throw InputError("The model has no joint, so nothing in it can move.");
  if (!description.push_body) return model.dof_bodyid[0];
  const int body =
      IdOf(*description.push_body, "push_body", NamesIn(model, mjOBJ_BODY, model.nbody));
  if (model.body_dofnum[model.body_weldid[body]] == 0)
    throw InputError(
        Formatted("system.push_body is \"{}\", which is fixed in place.", *description.push_body));
  return body;
}

}  // namespace

void TaskDescription::Declare(Schema& schema) {
  schema.Add("horizon", horizon, "The most steps in an episode.").AtLeast(1);
  schema.Add("frame_skip", frame_skip, "The model's time steps in each of them.").AtLeast(1);
  schema.Add("keyframe", keyframe, "The start. By default, the model's own pose, at rest.");
  schema
      .Add("start_noise", start_noise,
           "Each position and velocity starts uniformly within this of it.")
      .AtLeast(0);
  schema.Add(
      "observe", observe,
      "The signals that the policy sees. By default every position, and then every velocity.");
  schema.Add("velocity_limit", velocity_limit, "Observed velocities are clipped to this size.")
      .Above(0)
      .AllowInfinite();
  schema
      .Add("limits", limits,
           "Tables of a signal's name, low and high. An episode ends once one is reached.")
      .AllowInfinite();
  schema.Add("rewards", rewards,
             "Tables of a signal's name, weight, form and target, whose terms are summed.");
  schema.Add("alive_reward", alive_reward, "Paid at every step.");
  schema.Add("push_body", push_body,
             "The body that is pushed. By default, the first that can move.");
  pushes.Declare(schema);
}

RobotTask::RobotTask(const TaskDescription& description, const mjModel& model)
    : keyframe(description.keyframe
                   ? IdOf(*description.keyframe, "keyframe", NamesIn(model, mjOBJ_KEY, model.nkey))
                   : -1),
      pushes(description.pushes, PushedBody(description, model)) {
  if (!(model.opt.timestep > 0)) throw InputError("The model's timestep must be above 0.");
  if (model.nu == 0) throw InputError("The model has no actuator, so there is nothing to control.");
  const auto signals = [&](const Config& table) {
    if (table.Find("name") == nullptr) throw table.Error("needs the name of a signal.");
    std::vector<Signal> found = SignalsNamed(*table.Find("name"), model);
    senses = senses || (!found.empty() && found[0].source == Signal::Source::kSensor);
    return found;
  };
  const auto read = [](Config table, const Schema& schema, std::string_view owner) {
    table.Erase("name");
    schema.Read(table, owner);
  };

  for (const Config& entry : description.observe.value_or(Config::List())) {
    read(entry, {}, "an observed signal");
    std::ranges::copy(signals(entry), std::back_inserter(observed));
  }
  for (int i = 0; !description.observe && i < model.nq + model.nv; ++i)
    observed.push_back(i < model.nq
                           ? Signal{Signal::Source::kPosition, i}
                           : Signal{Signal::Source::kVelocity, static_cast<int>(i - model.nq)});
  if (observed.empty())
    throw InputError("system.observe is empty, but the policy must see something.");

  Physics start(model);
  start.Reset(keyframe);
  start.Sense();
  for (const Config& entry : description.limits) {
    double low = -INFINITY;
    double high = INFINITY;
    Schema schema;
    schema.Add("low", low, "").AllowInfinite();
    schema.Add("high", high, "").AllowInfinite();
    read(entry, schema, "a limit");
    if (low >= high || (std::isinf(low) && std::isinf(high)))
      throw entry.Error("needs a low or a high, with its low below its high.");
    for (const Signal& signal : signals(entry)) {
      if (limits.emplace_back(signal, low, high).Reached(start))
        throw entry.Error(
            Formatted("would end every episode at once, as its signal starts at {:.4g}.",
                      signal.Read(start)));
    }
  }
  for (const Config& entry : description.rewards) {
    Term term{.signal = {}, .form = Form::kValue, .weight = 1, .target = 0};
    Schema schema;
    schema.Choice("form", term.form, {"value", "square", "absolute", "rate"}, "");
    schema.Add("weight", term.weight, "");
    schema.Add("target", term.target, "");
    read(entry, schema, "a reward's term");
    for (const Signal& signal : signals(entry)) terms.emplace_back(term).signal = signal;
  }
  const auto reads = [&](const Signal& signal) { return ReadsControls(signal, model); };
  remembers_controls =
      std::ranges::any_of(observed, reads) || std::ranges::any_of(terms, [&](const Term& term) {
        return term.form == Form::kRate && reads(term.signal);
      });
}

}  // namespace myna
