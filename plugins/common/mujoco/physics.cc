#include "plugins/common/mujoco/physics.h"

#include <mujoco/mjxmacro.h>
#include <array>
#include <boost/dll/runtime_symbol_info.hpp>
#include <cmath>
#include <mutex>
#include <stdexcept>

#include "core/checksum.h"
#include "core/error.h"
#include "core/formatted.h"
#include "core/number_text.h"

namespace myna {
namespace {

constexpr const char* kCrowded =
    "MuJoCo ran out of memory for a step. Raise <size memory> in the model.";

thread_local int quiet_scopes = 0;

}  // namespace

Quiet::Quiet() {
  // The handler is the whole process's, and from Python the user's own simulations share it.
  static const mjfLogHandler previous = mju_setLogHandler([](const mjLogMessage* message) {
    if (message->level == mjLOG_ERROR)
      throw std::runtime_error(Formatted("MuJoCo failed: {}", message->subject));
    if (quiet_scopes == 0) previous(message);
  });
  ++quiet_scopes;
}

Quiet::~Quiet() { --quiet_scopes; }

ModelPointer LoadModel(const std::string& text, const std::filesystem::path& file) {
  static std::mutex mutex;  // Its parser keeps global state.
  const std::scoped_lock lock(mutex);
  const Quiet quiet;
  // Those that come with MuJoCo, such as its PID actuator.
  [[maybe_unused]] static const bool loaded = [] {
    mj_loadAllPluginLibraries(
        (boost::dll::symbol_location(mj_version).parent_path() / "../bin/mujoco_plugin").c_str(),
        nullptr);
    return true;
  }();
  const auto refusal = [&](const char* cause) {
    return InputError(Formatted("{} is not a valid MJCF model. {}",
                                file.empty() ? "The text" : file.string(), Trim(cause, " \n")));
  };
  std::array<char, 1024> error{};
  const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
      file.empty() ? mj_parseXMLString(text.c_str(), nullptr, error.data(), error.size())
                   : mj_parseXML(file.c_str(), nullptr, error.data(), error.size()),
      mj_deleteSpec);
  if (!spec) throw refusal(error.data());
  ModelPointer model(mj_compile(spec.get(), nullptr), mj_deleteModel);
  if (!model) throw refusal(mjs_getError(spec.get()));
  model->opt.disableflags |= mjDSBL_AUTORESET;
  return model;
}

std::vector<std::string> NamesIn(const mjModel& model, mjtObj type, int count) {
  std::vector<std::string> names(count);
  for (int id = 0; id < count; ++id) {
    if (const char* name = mj_id2name(&model, type, id)) names[id] = name;
  }
  return names;
}

std::string ChecksumOf(const mjModel& model, bool paths) {
  if (paths) {
    std::string bytes(mj_sizeModel(&model), '\0');
    mj_saveModel(&model, nullptr, bytes.data(), static_cast<int>(bytes.size()));
    return Checksum().Add(bytes).text();
  }
  Checksum sum;
  const auto add = [&](std::string_view name, const void* data, size_t bytes) {
    if (name != "paths" && !name.ends_with("_pathadr"))
      sum.Add({static_cast<const char*>(data), bytes});
  };
  add("opt", &model.opt, sizeof model.opt);
  // MuJoCo's own list of a model's arrays.
#undef MJ_M
#define MJ_M(size) model.size  // NOLINT(*-macro-parentheses)
#define X(type, name, rows, columns) add(#name, model.name, sizeof(type) * model.rows * (columns));
  MJMODEL_POINTERS
#undef X
  return sum.text();
}

Physics::Physics(const mjModel& model)
    : model_(&model), data_(mj_makeData(&model), mj_deleteData) {}

void Physics::Reset(int keyframe) {
  mj_resetDataKeyframe(model_, get(), keyframe);
  failed_ = false;
}

void Physics::Run(void (*stage)(const mjModel*, mjData*)) {
  if (failed_) return;
  const Quiet quiet;
  try {
    stage(model_, get());
  } catch (const std::runtime_error& error) {
    if (std::string_view(error.what()).find("memory") != std::string_view::npos)
      throw std::runtime_error(kCrowded);
    failed_ = true;
  }
  if (data_->warning[mjWARN_CONTACTFULL].number + data_->warning[mjWARN_CNSTRFULL].number > 0)
    throw std::runtime_error(kCrowded);
  for (const int kind : {mjWARN_BADQPOS, mjWARN_BADQVEL, mjWARN_BADQACC, mjWARN_BADCTRL})
    failed_ = failed_ || data_->warning[kind].number > 0;
}

void Physics::Step() { Run(mj_step); }

void Physics::Sense() { Run(mj_forward); }

int Physics::PartsOf(Eigen::Index state_size) const {
  return mjSTATE_QPOS | mjSTATE_QVEL | mjSTATE_ACT |
         (state_size > StateSize(*model_) ? mjSTATE_CTRL : 0);
}

void Physics::ReadState(VectorSpan state) const {
  mj_getState(model_, get(), state.data(), PartsOf(state.size()));
  if (failed_) state.setConstant(std::nan(""));
}

void Physics::SetState(VectorView state) {
  mj_setState(model_, get(), state.data(), PartsOf(state.size()));
}

}  // namespace myna
