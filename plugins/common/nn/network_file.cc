// Network's saved form, as docs/files.md describes it.

#include <string>
#include <utility>

#include "core/formatted.h"
#include "plugins/common/nn/network.h"

namespace myna::nn {
namespace {

// Calls `visit(name, values, shape)` for each tensor of the saved form.
template <class Visitor>
void ForEachTensor(const Network& network, std::span<float> parameters, Normalizer& normalizer,
                   const Visitor& visit) {
  const auto vector = [&](const std::string& name, std::span<float> values) {
    if (!values.empty()) visit(name, values, {std::ssize(values)});
  };
  for (int l = 0; l < network.shape().layers(); ++l) {
    Rows<float> weights = network.shape().Weights(l, parameters);
    visit(Formatted("layers.{}.weights", l), std::span(weights.data(), weights.size()),
          {weights.rows(), weights.cols()});
    vector(Formatted("layers.{}.bias", l), network.shape().Bias(l, parameters));
  }
  vector("input_mean", normalizer.input_mean);
  vector("input_scale", normalizer.input_scale);
  vector("output_mean", normalizer.output_mean);
  vector("output_scale", normalizer.output_scale);
}

}  // namespace

void Save(const Network& network, Archive out) {
  std::vector<float> flat = network.parameters();
  Normalizer normalizer = network.normalizer();
  ForEachTensor(network, flat, normalizer,
                [&](const std::string& name, std::span<float> values,
                    const std::vector<int64_t>& shape) { out.Put<float>(name, values, shape); });
}

void Load(const Archive& in, Network& network) {
  std::vector<float> flat = network.parameters();
  Normalizer normalizer = network.normalizer();
  ForEachTensor(network, flat, normalizer,
                [&](const std::string& name, std::span<float> values,
                    const std::vector<int64_t>& shape) { in.Get<float>(name, values, shape); });
  network.SetParameters(flat);
  network.SetNormalizer(std::move(normalizer));
}

}  // namespace myna::nn
