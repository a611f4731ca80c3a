#include "plugins/common/mujoco/signals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

#include "core/formatted.h"
#include "core/option_types.h"

namespace myna {
namespace {

struct Range {
  Signal::Source source;
  int first;
  int count;
};

std::map<std::string, Range> RangesOf(const mjModel& model) {
  using enum Signal::Source;
  std::map<std::string, Range> ranges{{"action", {kAction, 0, static_cast<int>(model.nu)}}};
  for (int id = 0; const std::string& name : NamesIn(model, mjOBJ_SENSOR, model.nsensor)) {
    if (!name.empty()) ranges[name] = {kSensor, model.sensor_adr[id], model.sensor_dim[id]};
    ++id;
  }
  const std::vector<std::string> joints = NamesIn(model, mjOBJ_JOINT, model.njnt);
  for (int id = 0; id < std::ssize(joints); ++id) {
    if (joints[id].empty()) continue;
    const int type = model.jnt_type[id];
    const int freedoms = type == mjJNT_FREE ? 6 : type == mjJNT_BALL ? 3 : 1;
    // A rotation takes a quaternion.
    ranges[joints[id] + ".position"] = {kPosition, model.jnt_qposadr[id],
                                        freedoms + (freedoms > 1 ? 1 : 0)};
    ranges[joints[id] + ".velocity"] = {kVelocity, model.jnt_dofadr[id], freedoms};
    if (type != mjJNT_HINGE) continue;
    ranges[joints[id] + ".cos"] = {kCosine, model.jnt_qposadr[id], 1};
    ranges[joints[id] + ".sin"] = {kSine, model.jnt_qposadr[id], 1};
  }
  return ranges;
}

}  // namespace

double Signal::Read(const Physics& physics) const {
  switch (source) {
    case Source::kPosition:
      return physics->qpos[index];
    case Source::kCosine:
      return std::cos(physics->qpos[index]);
    case Source::kSine:
      return std::sin(physics->qpos[index]);
    case Source::kVelocity:
      return physics->qvel[index];
    case Source::kSensor:
      return physics->sensordata[index];
    case Source::kAction:
      break;
  }
  return physics->ctrl[index];
}

bool ReadsControls(const Signal& signal, const mjModel& model) {
  if (signal.source != Signal::Source::kSensor) return signal.source == Signal::Source::kAction;
  const int* after =
      std::upper_bound(model.sensor_adr, model.sensor_adr + model.nsensor, signal.index);
  return model.sensor_needstage[after - model.sensor_adr - 1] == mjSTAGE_ACC;
}

std::vector<Signal> SignalsNamed(const Config& name, const mjModel& model) {
  std::string text = OptionType<std::string>::Read(name);
  int picked = -1;
  if (std::smatch parts;
      text.size() < 1000 && std::regex_match(text, parts, std::regex(R"((.*)\[(\d{1,6})\])"))) {
    picked = std::stoi(parts[2]);
    text = parts.str(1);
  }
  const std::map<std::string, Range> ranges = RangesOf(model);
  const auto found = ranges.find(text);
  if (found == ranges.end()) {
    std::vector<std::string> names;
    names.reserve(ranges.size());
    for (const auto& [known, range] : ranges) names.push_back(known);
    throw name.Error(
        Formatted("names \"{}\", which is not a joint's signal or a sensor of the model. {}", text,
                  Suggest(text, names)));
  }
  const Range& range = found->second;
  if (picked >= range.count)
    throw name.Error(Formatted("picks number {}, but \"{}\" has {}, counted from 0.", picked, text,
                               range.count));
  std::vector<Signal> signals;
  for (int k = 0; k < range.count; ++k) {
    if (picked < 0 || picked == k)
      signals.push_back({.source = range.source, .index = range.first + k});
  }
  return signals;
}

}  // namespace myna
