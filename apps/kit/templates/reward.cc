#include <cmath>

#include "core/plugin.h"
#include "plugins/common/adversarial/feature_reward.h"

namespace myna {
namespace {

// A reward that is not linear in fixed features derives from Reward.
class Folds final : public FeatureReward {
 public:
  struct Options : FeatureReward::Options {
    int features = 128;

    void Declare(Schema& schema) {
      schema.Add("features", features, "Random planes.").AtLeast(1);
      FeatureReward::Options::Declare(schema);
    }
  };

  Folds(Options& options, const Context& context)
      : FeatureReward(options, {options.features}, context) {
    Random random(context.seed, "reward");
    std::vector<float> parameters(network().parameters().size());
    for (float& parameter : parameters) parameter = static_cast<float>(random.Normal());
    network().SetParameters(parameters);
  }

 private:
  void Activate(std::span<float> values) const override {
    for (float& value : values) value = std::abs(value);
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Folds, "my_plugin", "Linear in the distances from random planes.")
