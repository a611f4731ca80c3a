// Network's saved form, as docs/files.md describes it.

#include <string>
#include <utility>

#include "core/formatted.h"
#include "plugins/common/nn/network.h"

namespace myna::nn {
namespace {

// Calls `visit(name, values, shape)` for each tensor but the means.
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
  vector("input_scale", normalizer.input_scale);
  vector("output_scale", normalizer.output_scale);
}

// The saved mean includes the origin, so that other readers need not know of that.
void SaveMean(const std::string& side, const std::vector<float>& mean, std::vector<double> origin,
              Archive& out) {
  if (View(origin).isZero(0)) {
    out.Put(side + "_mean", mean);
    return;
  }
  out.Put(side + "_origin", origin);
  out.Put(side + "_mean_from_origin", mean);
  for (size_t j = 0; j < mean.size(); ++j) origin[j] += mean[j];
  out.Put(side + "_mean", origin);
}

std::vector<double> LoadMean(const std::string& side, const Archive& in, std::vector<float>& mean) {
  std::vector<double> origin(mean.size());
  const bool far = in.Has(side + "_origin");
  if (far) in.Get(side + "_origin", origin);
  in.Get(side + (far ? "_mean_from_origin" : "_mean"), mean);
  return origin;
}

}  // namespace

void Save(const Network& network, Archive out, const Origin& origin) {
  std::vector<float> flat = network.parameters();
  Normalizer normalizer = network.normalizer();
  ForEachTensor(network, flat, normalizer,
                [&](const std::string& name, std::span<float> values,
                    const std::vector<int64_t>& shape) { out.Put<float>(name, values, shape); });
  SaveMean("input", normalizer.input_mean, origin.observation, out);
  SaveMean("output", normalizer.output_mean, origin.action, out);
}

Origin Load(const Archive& in, Network& network) {
  std::vector<float> flat = network.parameters();
  Normalizer normalizer = network.normalizer();
  ForEachTensor(network, flat, normalizer,
                [&](const std::string& name, std::span<float> values,
                    const std::vector<int64_t>& shape) { in.Get<float>(name, values, shape); });
  Origin origin{.observation = LoadMean("input", in, normalizer.input_mean),
                .action = LoadMean("output", in, normalizer.output_mean)};
  network.SetParameters(flat);
  network.SetNormalizer(std::move(normalizer));
  return origin;
}

}  // namespace myna::nn
