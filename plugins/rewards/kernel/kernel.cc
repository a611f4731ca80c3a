#include <vector>

#include "core/plugin.h"
#include "plugins/common/adversarial/feature_reward.h"
#include "plugins/common/nn/random_layers.h"

namespace myna {
namespace {

class Kernel final : public FeatureReward {
 public:
  struct Options : FeatureReward::Options {
    std::vector<int> hidden{256, 256};

    void Declare(Schema& schema) {
      schema.Add("hidden", hidden, "Width of each frozen ReLU layer.").AtLeast(1);
      FeatureReward::Options::Declare(schema);
    }
  };

  Kernel(Options& options, const Context& context)
      : FeatureReward(options, options.hidden, context) {
    nn::DrawLayers(network(), Random(context.seed, "reward"));
  }

 private:
  void Activate(std::span<float> values) const override {
    Column<float> x(values.data(), std::ssize(values));
    x = x.cwiseMax(0.0F);
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Kernel, "kernel", "Linear in the features of frozen random ReLU layers.")
