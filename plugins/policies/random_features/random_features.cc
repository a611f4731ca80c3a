#include <vector>

#include "core/plugin.h"
#include "plugins/common/nn/network_policy.h"

namespace myna {
namespace {

class RandomFeatures final : public nn::NetworkPolicy {
 public:
  struct Options : nn::NetworkPolicyOptions {
    std::vector<int> hidden{256};
    Activation activation = Activation::kTanh;
    double bandwidth = 0.2;

    void Declare(Schema& schema) {
      schema.Add("hidden", hidden, "Width of each frozen layer. The last gives the features.")
          .AtLeast(1);
      schema.Choice("activation", activation, {"tanh", "relu"}, "Of those layers.");
      schema
          .Add("bandwidth", bandwidth, "Divides the first layer. A small one gives sharp features.")
          .Above(0);
      NetworkPolicyOptions::Declare(schema);
    }
  };

  RandomFeatures(Options& options, const Context& context)
      : NetworkPolicy({.hidden = options.hidden,
                       .activation = options.activation,
                       .frozen_gain = 1 / options.bandwidth},
                      options, context) {}
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::RandomFeatures, "random_features",
            "Linear in frozen random features: the GAIL paper's kernel policy.")
