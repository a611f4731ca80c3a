#include <vector>

#include "core/plugin.h"
#include "plugins/common/nn/network_policy.h"

namespace myna {
namespace {

class Mlp final : public nn::NetworkPolicy {
 public:
  struct Options : nn::NetworkPolicyOptions {
    std::vector<int> hidden{64, 64};
    Activation activation = Activation::kTanh;

    void Declare(Schema& schema) {
      schema.Add("hidden", hidden, "Width of each hidden layer.").AtLeast(1);
      schema.Choice("activation", activation, {"tanh", "relu"}, "Of the hidden layers.");
      NetworkPolicyOptions::Declare(schema);
    }
  };

  Mlp(Options& options, const Context& context)
      : NetworkPolicy({.hidden = options.hidden, .activation = options.activation}, options,
                      context) {}
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Mlp, "mlp", "A multilayer perceptron.")
