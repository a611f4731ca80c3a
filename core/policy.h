#pragma once

#include <memory>

#include "core/component.h"
#include "core/graph.h"
#include "core/matrix.h"
#include "core/space.h"

namespace myna {

/// A map from observations to actions, which owns its normaliser and action limits. Its const
/// methods are thread-safe, and a row's result never depends on the other rows.
class Policy : public Component {
 public:
  static constexpr Kind kKind{.name = "policy", .folder = "policies"};

  explicit Policy(Spaces spaces);

  const Spaces& spaces() const { return spaces_; }

  /// Writes the actions before they are clipped. Mixtures average these.
  virtual void Evaluate(MatrixView observations, MatrixSpan actions) const = 0;
  /// The same, for rows as training stores them.
  Table<float> EvaluateFloats(Rows<const float> observations) const;
  /// Writes the actions, within their limits.
  void Act(MatrixView observations, MatrixSpan actions) const;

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
