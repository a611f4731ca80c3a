#include "core/policy.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/registry.h"
#include "core/toml.h"

namespace myna {

Origin Origin::Zero(const Spaces& spaces) {
  return {.observation = std::vector(spaces.observation.size(), 0.0),
          .action = std::vector(spaces.action.size(), 0.0)};
}

Table<float> Narrow(MatrixView rows, std::span<const double> origin) {
  if (origin.empty()) return Table<float>(rows);
  return Table<float>(rows.rowwise() - View(origin).transpose());
}

Table<> Widen(Rows<const float> rows, std::span<const double> origin) {
  if (origin.empty()) return Table<>(rows);
  return Table<>(rows.cast<double>().rowwise() + View(origin).transpose());
}

Policy::Policy(Spaces spaces) : spaces_(std::move(spaces)), origin_(Origin::Zero(spaces_)) {}

Table<float> Policy::EvaluateFloats(Rows<const float> observations) const {
  Table<> outputs(observations.rows(), spaces_.action.outputs());
  Evaluate(Widen(observations, origin().observation).view(), outputs.span());
  if (spaces_.action.discrete) return Table<float>(outputs.view());
  return Narrow(outputs.view(), origin().action);
}

void Policy::Act(MatrixView observations, MatrixSpan actions) const {
  if (!spaces_.action.discrete) {
    Evaluate(observations, actions);
    spaces_.action.Clip(actions);
    return;
  }
  Table<> logits(observations.rows(), spaces_.action.outputs());
  Evaluate(observations, logits.span());
  for (Eigen::Index i = 0; i < logits.rows(); ++i) {
    const VectorSpan row = logits[i];
    actions(i, 0) = row.hasNaN() ? std::nan("")
                                 : static_cast<double>(std::ranges::max_element(row) - row.begin());
  }
}

void Policy::Draw(VectorView outputs, Random random, VectorSpan action) const {
  if (!spaces_.action.discrete) {
    action = outputs;
    for (int j = 0; j < std::ssize(deviations()); ++j)
      action[j] += deviations()[j] * random.Normal();
    return;
  }
  // Each choice in turn replaces the one so far, with its share of the weight so far.
  const double top = outputs.maxCoeff();
  double total = 0;
  action[0] = std::nan("");
  for (Eigen::Index k = 0; k < outputs.size(); ++k) {
    const double weight = std::exp(outputs[k] - top);
    total += weight;
    if (random.Uniform() * total < weight) action[0] = static_cast<double>(k);
  }
}

void Policy::Sample(MatrixView observations, const std::function<Random(int)>& random,
                    MatrixSpan actions) const {
  Table<> outputs(observations.rows(), spaces_.action.outputs());
  Evaluate(observations, outputs.span());
  for (int row = 0; row < outputs.rows(); ++row)
    Draw(outputs.view()[row], random(row), actions[row]);
  spaces_.action.Clip(actions);
}

Graph Policy::ToGraph() const {
  Graph graph;
  const int output = Describe(graph);
  const Space& limits = spaces_.action;
  if (limits.discrete) {
    graph.Add(Graph::ArgMax{.input = output});
  } else if (limits.bounded()) {
    graph.Add(Graph::Clip{.input = output, .low = limits.low, .high = limits.high});
  }
  return graph;
}

void Pack(const Policy& policy, Archive out) {
  out.PutText("config", ToToml(policy.config()));
  policy.Save(out);
}

std::unique_ptr<Policy> Unpack(const Archive& in, const Spaces& spaces, const Registry& registry) {
  const Config config =
      ParseToml(in.GetText("config"), {.name = "a saved policy", .folder = {}, .stored = true});
  auto policy = registry.Make<Policy>(config, {.spaces = &spaces});
  policy->Load(in);
  return policy;
}

std::unique_ptr<Policy> Clone(const Policy& policy, const Registry& registry) {
  const Archive archive;
  Pack(policy, archive);
  return Unpack(archive, policy.spaces(), registry);
}

}  // namespace myna
