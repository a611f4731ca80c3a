#include "core/plugin.h"
#include "plugins/common/nn/network_policy.h"

namespace myna {
namespace {

class Linear final : public nn::NetworkPolicy {
 public:
  using Options = nn::NetworkPolicyOptions;

  Linear(Options& options, const Context& context) : NetworkPolicy(Layers{}, options, context) {}
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Linear, "linear", "An affine feedback law, u = K x + k.")
