#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/component.h"
#include "core/graph.h"
#include "core/matrix.h"
#include "core/random.h"
#include "core/space.h"

namespace myna {

/// A map from observations to actions, which owns its normaliser and action limits. Its const
/// methods are thread-safe, and a row's result never depends on the other rows.
class Policy : public Component {
 public:
  static constexpr Kind kKind{.name = "policy", .folder = "policies"};

  explicit Policy(Spaces spaces);

  const Spaces& spaces() const { return spaces_; }

  /// Writes the outputs, which mixtures average: real actions before they are clipped, or a logit
  /// for each discrete one.
  virtual void Evaluate(MatrixView observations, MatrixSpan outputs) const = 0;
  /// The same, for rows as training stores them.
  Table<float> EvaluateFloats(Rows<const float> observations) const;
  /// Writes the most likely actions, within their limits.
  void Act(MatrixView observations, MatrixSpan actions) const;

  /// Each real action is normal about its output, with this deviation. Empty or zero for no spread.
  virtual std::span<const float> deviations() const { return {}; }
  /// Draws an action from the distribution that one row of outputs stands for, and does not clip
  /// it.
  void Draw(VectorView outputs, Random random, VectorSpan action) const;
  /// Writes drawn actions, within their limits. `random` gives each row's stream.
  void Sample(MatrixView observations, const std::function<Random(int)>& random,
              MatrixSpan actions) const;

  /// Appends what Evaluate computes to `graph`, and returns the number of the resulting value.
  virtual int Describe(Graph& graph) const = 0;
  /// Returns what Act computes.
  Graph ToGraph() const;

 private:
  Spaces spaces_;
};

/// Saves a policy's options along with its state, for an owner that cannot know them in advance.
void Pack(const Policy& policy, Archive out);
std::unique_ptr<Policy> Unpack(const Archive& in, const Spaces& spaces, const Registry& registry);

/// Returns an independent copy.
std::unique_ptr<Policy> Clone(const Policy& policy, const Registry& registry);

}  // namespace myna
