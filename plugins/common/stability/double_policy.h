#pragma once

#include "core/policy.h"

namespace myna {

/// Computes a policy's graph in double. Differences of it can be taken over steps far smaller than
/// float32 allows, which a sharp feature next to an equilibrium needs.
class DoublePolicy final : public Policy {
 public:
  explicit DoublePolicy(const Policy& policy);

  void Evaluate(MatrixView observations, MatrixSpan outputs) const override;
  int Describe(Graph& graph) const override { return policy_.Describe(graph); }

 private:
  const Policy& policy_;
  Graph graph_;
  int output_;
};

}  // namespace myna
