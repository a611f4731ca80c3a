#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/component.h"
#include "core/graph.h"
#include "core/matrix.h"
#include "core/random.h"
#include "core/space.h"

namespace myna {

/// The point from which training measures observations and real actions. It is subtracted in
/// double, so that float32 can resolve a northing of 5,400,000 ± 0.3. It is zero unless the data
/// lie far from there, or the policy is pinned at an equilibrium.
struct Origin {
  std::vector<double> observation;
  std::vector<double> action;  ///< Zero for a discrete action.

  static Origin Zero(const Spaces& spaces);
};

/// Returns each row less `origin`, as float32. An empty origin is zero.
Table<float> Narrow(MatrixView rows, std::span<const double> origin);
/// The inverse of Narrow.
Table<> Widen(Rows<const float> rows, std::span<const double> origin);

/// A map from observations to actions, which owns its normaliser and action limits. Its const
/// methods are thread-safe, and a row's result never depends on the other rows.
class Policy : public Component {
 public:
  static constexpr Kind kKind{.name = "policy", .folder = "policies"};

  explicit Policy(Spaces spaces);

  const Spaces& spaces() const { return spaces_; }
  virtual const Origin& origin() const { return origin_; }

  /// Writes the outputs, which mixtures average: real actions before they are clipped, or a logit
  /// for each discrete one.
  virtual void Evaluate(MatrixView observations, MatrixSpan outputs) const = 0;
  /// The same, for rows as training stores them: both are measured from origin().
  Table<float> EvaluateFloats(Rows<const float> observations) const;
  /// Writes the most likely actions, within their limits.
  void Act(MatrixView observations, MatrixSpan actions) const;

  /// Each real action is normal about its output, with this deviation. Empty or zero for no spread.
  virtual std::span<const float> deviations() const { return {}; }
  /// Draws an action from the distribution that one row of outputs stands for, and does not clip
  /// it.
  virtual void Draw(VectorView outputs, Random random, VectorSpan action) const;
  /// Writes drawn actions, within their limits. `random` gives each row's stream.
  void Sample(MatrixView observations, const std::function<Random(int)>& random,
              MatrixSpan actions) const;

  /// Appends what Evaluate computes to `graph`, and returns the number of the resulting value.
  virtual int Describe(Graph& graph) const = 0;
  /// Returns what Act computes.
  Graph ToGraph() const;

 protected:
  void set_origin(Origin origin) { origin_ = std::move(origin); }

 private:
  Spaces spaces_;
  Origin origin_;
};

/// Saves a policy's options along with its state, for an owner that cannot know them in advance.
void Pack(const Policy& policy, Archive out);
std::unique_ptr<Policy> Unpack(const Archive& in, const Spaces& spaces, const Registry& registry);

/// Returns an independent copy.
std::unique_ptr<Policy> Clone(const Policy& policy, const Registry& registry);

}  // namespace myna
