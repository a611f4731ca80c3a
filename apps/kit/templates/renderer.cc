#include <format>

#include "core/plugin.h"
#include "core/renderer.h"

namespace myna {
namespace {

class PoseList final : public Renderer {
 public:
  using Options = NoOptions;

  PoseList(Options& /*options*/, const Context& /*context*/) {}

  std::string Film(const Puppet& puppet, const std::vector<Take>& takes) const override {
    std::string text;
    for (const Take& take : takes) {
      for (int step = 0; const std::vector<double>& pose : take.poses) {
        text += std::format("{} {:g}", take.label, puppet.seconds_per_step * step++);
        for (const double position : pose) text += std::format(" {}", position);
        text += '\n';
      }
    }
    return text;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::PoseList, "my_plugin",
            "A line of joint positions for each step, for another program to draw.")
