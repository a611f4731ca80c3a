#include <format>

#include "core/exporter.h"
#include "core/plugin.h"

namespace myna {
namespace {

// A whole exporter also handles the graph's other nodes, which hold the normaliser and the limits.
class WeightList final : public Exporter {
 public:
  using Options = NoOptions;

  WeightList(Options& /*options*/, const Context& /*context*/) {}

  std::string Export(const Deployment& deployment) const override {
    std::string text;
    for (const Graph::Node& node : deployment.policy.ToGraph().nodes) {
      const auto* layer = std::get_if<Graph::Affine>(&node);
      if (layer == nullptr) continue;
      for (const float weight : layer->weights.values()) text += std::format("{} ", weight);
      text.back() = '\n';
    }
    return text;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::WeightList, "my_plugin", "A line of weights for each layer.")
