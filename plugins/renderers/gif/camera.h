#pragma once

#include <EGL/egl.h>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/drawable.h"
#include "plugins/common/mujoco/physics.h"

namespace myna {

/// Draws a puppet with Mesa's software renderer, and needs no display. Use it from one thread.
class Camera {
 public:
  /// `name` is that of one of the model's cameras, or empty.
  /// @throws std::runtime_error if OpenGL cannot be started.
  Camera(const Puppet& puppet, const std::string& name, int width, int height, int panels);
  Camera(const Camera&) = delete;
  Camera& operator=(const Camera&) = delete;
  ~Camera();

  void Draw(int panel, std::span<const double> pose, const std::string& label);
  /// Returns all the panels as RGB, from the bottom row up.
  std::vector<uint8_t> Pixels() const;

 private:
  int width_;
  int height_;
  int panels_;
  ModelPointer model_;
  Physics physics_;
  EGLDisplay display_;
  mjvCamera view_{};
  mjvScene scene_{};
  mjrContext context_{};
};

}  // namespace myna
