#include "core/plugin.h"
#include "plugins/common/nn/network_policy.h"

namespace myna {
namespace {

// A policy that is not one network derives from Policy, and from Trainable if it is to be learned.
class Funnel final : public nn::NetworkPolicy {
 public:
  struct Options : nn::NetworkPolicyOptions {
    int width = 16;

    void Declare(Schema& schema) {
      schema.Add("width", width, "Of the last hidden layer.").AtLeast(1).AtMost(4096);
      NetworkPolicyOptions::Declare(schema);
    }
  };

  Funnel(Options& options, const Context& context)
      : NetworkPolicy({.hidden = {2 * options.width, options.width}}, options, context) {}
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Funnel, "my_plugin", "Two hidden layers, the second half as wide.")
