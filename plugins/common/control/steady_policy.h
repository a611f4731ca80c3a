#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/limited.h"
#include "core/policy.h"

namespace myna {

/// Ignores what it sees, and so its units too. A real action is in the middle of its limits, or as
/// near zero as they allow. Discrete ones are equally likely.
class SteadyPolicy final : public Policy {
 public:
  explicit SteadyPolicy(const Spaces& spaces, std::vector<float> deviations = {})
      : Policy(spaces), outputs_(spaces.action.outputs()), deviations_(std::move(deviations)) {
    const Space& limits = spaces.action;
    if (limits.discrete) return;
    for (int j = 0; j < limits.size(); ++j) {
      outputs_[j] = IsLimited(limits, j) ? std::midpoint(limits.low[j], limits.high[j])
                                         : std::clamp(0.0, limits.low[j], limits.high[j]);
    }
  }

  using Policy::set_origin;

  void Evaluate(MatrixView /*observations*/, MatrixSpan outputs) const override {
    outputs.rowwise() = View(outputs_).transpose();
  }
  std::span<const float> deviations() const override { return deviations_; }
  int Describe(Graph& graph) const override {
    const size_t size = outputs_.size();
    const int zeros = graph.Add(
        Graph::Affine{.input = Graph::kObservation,
                      .weights = Table<float>(spaces().observation.size(), std::ssize(outputs_)),
                      .bias = std::vector(size, 0.0F)});
    return graph.Add(Graph::Rescale{.input = zeros,
                                    .shift = std::vector(size, 0.0),
                                    .scale = std::vector(size, 1.0),
                                    .offset = outputs_});
  }

 private:
  std::vector<double> outputs_;
  std::vector<float> deviations_;
};

}  // namespace myna
