// Plain double-precision versions of what the kernels compute.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/graph.h"
#include "core/matrix.h"
#include "core/trainable.h"

namespace myna::testing {

/// Returns the graph's output for each row.
Table<> Interpret(const Graph& graph, const Table<>& inputs);

/// Half the squared distance from each row's target.
class SquaredError final : public Loss {
 public:
  explicit SquaredError(const Table<>& targets) : targets_(targets) {}

  double Evaluate(Tile& tile) const override;
  /// The loss of the given rows, where `outputs` has a row for each target.
  double Of(const Table<>& outputs, std::span<const int> rows) const;

 private:
  const Table<>& targets_;
};

Table<float> Narrowed(const Table<>& table);

/// Returns ‖gradient − differences‖ / ‖differences‖, for central differences of `f` at `at`, over
/// at most 64 coordinates spread across the vector.
double GradientError(const std::function<double(std::span<const float>)>& f, std::vector<float> at,
                     std::span<const float> gradient, float step = 1e-5F);

}  // namespace myna::testing
