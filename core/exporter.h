#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/component.h"
#include "core/policy.h"
#include "core/schema.h"

namespace myna {

/// A policy to hand to another runtime. The names are a user's text, and may hold anything.
struct Deployment {
  const Policy& policy;
  std::string name;
  std::vector<std::string> observation_names{};  ///< One for each column, or none.
  std::vector<std::string> action_names{};
};

/// The type of the observations that an export takes, and of the real actions that it gives.
enum class Precision : uint8_t { kFloat, kDouble };

/// Returns kDouble if rounding to float32 could move an observation or an action by more than 10⁻⁴
/// of its spread. The rescales before the first layer and after the last tell both.
Precision NeededPrecision(const Graph& graph);

/// Returns the numbers of the values that a node reads.
std::vector<int> InputsOf(const Graph::Node& node);

/// A policy's graph, with the type in which to compute each value.
struct TypedGraph {
  Graph graph;
  /// For each value. Layers, and all that lies between them, are always in float.
  std::vector<Precision> types;
  Precision precision;  ///< Of the observation and the action.
};

/// The options of an exporter that can take doubles.
struct PrecisionOptions {
  std::optional<Precision> precision;

  void Declare(Schema& schema);
  /// Where a rescale is in float, what rounding takes from its shift is added to its offset.
  TypedGraph GraphOf(const Policy& policy) const;
  /// Returns a sentence if the policy needs doubles and the options did not ask for them.
  std::vector<std::string> NotesOn(const Policy& policy) const;
};

/// Writes what Policy::Act computes, from the policy's graph alone. An observation that is NaN or
/// infinite must never give a valid action.
class Exporter : public Component {
 public:
  static constexpr Kind kKind{.name = "exporter", .folder = "exporters"};

  /// Returns the bytes of one file. If they hold kSeal (core/files.h), a later export may replace
  /// the file until it is edited.
  virtual std::string Export(const Deployment& deployment) const = 0;
  /// Returns what the user should know about that file.
  virtual std::vector<std::string> Notes(const Deployment& /*deployment*/) const { return {}; }
  /// Whether a file that has no seal and starts with these bytes is its own, and may be replaced.
  virtual bool Recognizes(std::string_view /*head*/) const { return false; }
};

}  // namespace myna
