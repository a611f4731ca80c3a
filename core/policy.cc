#include "core/policy.h"

#include <utility>

#include "core/registry.h"
#include "core/toml.h"

namespace myna {

Policy::Policy(Spaces spaces) : spaces_(std::move(spaces)) {}

Table<float> Policy::EvaluateFloats(Rows<const float> observations) const {
  Table<> actions(observations.rows(), spaces_.action.size());
  Evaluate(Table<>(observations).view(), actions.span());
  return Table<float>(actions.view());
}

void Policy::Act(MatrixView observations, MatrixSpan actions) const {
  Evaluate(observations, actions);
  spaces_.action.Clip(actions);
}

Graph Policy::ToGraph() const {
  Graph graph;
  const int output = Describe(graph);
  const Space& limits = spaces_.action;
  if (limits.bounded()) {
    graph.Add(Graph::Clip{.input = output, .low = limits.low, .high = limits.high});
  }
  return graph;
}

void Pack(const Policy& policy, Archive out) {
  out.PutText("config", ToToml(policy.config()));
  policy.Save(out);
}

std::unique_ptr<Policy> Unpack(const Archive& in, const Spaces& spaces, const Registry& registry) {
  const Config config = ParseToml(in.GetText("config"), {.name = "a saved policy", .folder = {}});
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
