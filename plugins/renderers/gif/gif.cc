#include <algorithm>
#include <cmath>

#include "core/memory.h"
#include "core/plugin.h"
#include "core/renderer.h"
#include "plugins/renderers/gif/animation.h"
#include "plugins/renderers/gif/camera.h"

namespace myna {
namespace {

class Gif final : public Renderer {
 public:
  struct Options {
    int width = 360;
    int height = 270;
    double seconds = 10;
    int frames_per_second = 20;
    std::string camera;

    void Declare(Schema& schema) {
      schema.Add("camera", camera,
                 "One of the model's. By default the first that is not fixed to the robot.");
      schema.Add("width", width, "Of each panel, in pixels.").AtLeast(16).AtMost(2000);
      schema.Add("height", height, "Likewise.").AtLeast(16).AtMost(2000);
      schema.Add("seconds", seconds, "The most of the episode to show, in real time.")
          .Above(0)
          .AtMost(3600);
      schema
          .Add("frames_per_second", frames_per_second,
               "At most; and no more than the system's steps.")
          .AtLeast(1)
          .AtMost(50);
    }
  };

  Gif(Options& options, const Context& /*context*/) : options_(options) {
    RequireMemory(
        6.0 * options.width * options.height * options.seconds * options.frames_per_second,
        "The renderer's size and seconds");
  }

  std::string Film(const Puppet& puppet, const std::vector<Take>& takes) const override {
    const int panels = static_cast<int>(takes.size());
    const int hundredths = static_cast<int>(std::ceil(
        (100 * std::max(1.0 / options_.frames_per_second, puppet.seconds_per_step)) - 1e-6));
    size_t longest = 0;
    for (const Take& take : takes) longest = std::max(longest, take.poses.size());

    Camera camera(puppet, options_.camera, options_.width, options_.height, panels);
    std::vector<std::vector<uint8_t>> frames;
    for (size_t step = 0;
         frames.empty() || (step + 1 < longest && static_cast<double>(frames.size()) * hundredths <
                                                      100 * options_.seconds);) {
      step = std::lround(static_cast<double>(frames.size()) * hundredths / 100 /
                         puppet.seconds_per_step);
      for (int panel = 0; panel < panels; ++panel) {
        const Take& take = takes[panel];
        const size_t last = take.poses.size() - 1;
        camera.Draw(panel, take.poses[std::min(step, last)],
                    take.label + (step >= last ? take.ending : ""));
      }
      frames.push_back(camera.Pixels());
    }
    return EncodeGif(frames, panels * options_.width, hundredths);
  }

 private:
  Options options_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Gif, "gif", "An animated GIF, drawn by Mesa's software renderer.")
