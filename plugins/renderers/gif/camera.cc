#include "plugins/renderers/gif/camera.h"
#include "core/error.h"
#include "core/formatted.h"

#include <EGL/eglext.h>
#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace myna {
namespace {

EGLDisplay StartOpenGl() {
  setenv("LIBGL_ALWAYS_SOFTWARE", "1", /*replace=*/0);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", /*replace=*/0);
  EGLDisplay display =
      eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
  const bool ready = eglInitialize(display, nullptr, nullptr) == EGL_TRUE &&
                     eglBindAPI(EGL_OPENGL_API) == EGL_TRUE;
  EGLContext context = ready ? eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr)
                             : EGL_NO_CONTEXT;
  if (context == EGL_NO_CONTEXT ||
      eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) != EGL_TRUE)
    throw std::runtime_error(
        Formatted("Mesa's OpenGL cannot be started (EGL error {:#x}).", eglGetError()));
  return display;
}

// A camera that rides on the robot does not show it, so it must be asked for.
int CameraOf(const mjModel& model, const std::string& name) {
  for (int id = 0; name.empty() && id < model.ncam; ++id) {
    if (model.body_weldid[model.cam_bodyid[id]] == 0 || model.cam_mode[id] != mjCAMLIGHT_FIXED)
      return id;
  }
  const int id = name.empty() ? -1 : mj_name2id(&model, mjOBJ_CAMERA, name.c_str());
  if (id < 0 && !name.empty())
    throw InputError(Formatted("renderer.camera is \"{}\", which the model does not have. {}", name,
                               Suggest(name, NamesIn(model, mjOBJ_CAMERA, model.ncam))));
  return id;
}

}  // namespace

Camera::Camera(const Puppet& puppet, const std::string& name, int width, int height, int panels)
    : width_(width),
      height_(height),
      panels_(panels),
      model_(LoadModel(puppet.text, puppet.file)),
      physics_(*model_),
      display_(StartOpenGl()) {
  const Quiet quiet;
  constexpr int kMostShapes = 10000;
  model_->vis.global.offwidth = width * panels;
  model_->vis.global.offheight = height;
  model_->vis.quality.shadowsize = std::min(model_->vis.quality.shadowsize, 1024);
  mjv_makeScene(model_.get(), &scene_, kMostShapes);
  mjr_makeContext(model_.get(), &context_, mjFONTSCALE_100);
  mjr_setBuffer(mjFB_OFFSCREEN, &context_);

  mjv_defaultFreeCamera(model_.get(), &view_);
  view_.elevation = -15;
  view_.fixedcamid = CameraOf(*model_, name);
  if (view_.fixedcamid >= 0) {
    view_.type = mjCAMERA_FIXED;
  } else if (model_->njnt > 0 &&
             (model_->jnt_type[0] == mjJNT_FREE || model_->jnt_type[0] == mjJNT_SLIDE)) {
    view_.type = mjCAMERA_TRACKING;
    view_.trackbodyid = model_->jnt_bodyid[0];
  }
}

Camera::~Camera() {
  mjr_freeContext(&context_);
  mjv_freeScene(&scene_);
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display_);
}

void Camera::Draw(int panel, std::span<const double> pose, const std::string& label) {
  const Quiet quiet;
  std::copy_n(pose.begin(), std::min<size_t>(pose.size(), model_->nq), physics_->qpos);
  if (model_->nmocap > 0 && std::ssize(pose) == model_->nq + (7 * model_->nmocap))
    mj_setState(model_.get(), physics_.get(), pose.data(),
                mjSTATE_QPOS | mjSTATE_MOCAP_POS | mjSTATE_MOCAP_QUAT);
  mj_kinematics(model_.get(), physics_.get());
  mj_comPos(model_.get(), physics_.get());
  mj_camlight(model_.get(), physics_.get());
  mj_flex(model_.get(), physics_.get());
  mj_tendon(model_.get(), physics_.get());
  mjvOption shown;
  mjv_defaultOption(&shown);
  mjv_updateScene(model_.get(), physics_.get(), &shown, nullptr, &view_, mjCAT_ALL, &scene_);
  const mjrRect place{.left = panel * width_, .bottom = 0, .width = width_, .height = height_};
  mjr_render(place, &scene_, &context_);
  mjr_overlay(mjFONT_NORMAL, mjGRID_TOPLEFT, place, label.c_str(), nullptr, &context_);
  if (panel > 0)
    mjr_rectangle({.left = place.left - 1, .bottom = 0, .width = 2, .height = height_}, 0.3F, 0.3F,
                  0.3F, 1);
}

std::vector<uint8_t> Camera::Pixels() const {
  std::vector<uint8_t> rgb(size_t{3} * panels_ * width_ * height_);
  mjr_readPixels(rgb.data(), nullptr,
                 {.left = 0, .bottom = 0, .width = panels_ * width_, .height = height_}, &context_);
  return rgb;
}

}  // namespace myna
