#pragma once

#include <span>
#include <string>

#include "core/exporter.h"

namespace myna {

/// A graph as C99.
struct Statements {
  std::string constants;  ///< Definitions at file scope.
  /// Of a function that reads `observation`, writes `action`, and returns whether that failed.
  std::string body;
  size_t stack_bytes = 0;
};

/// Every name at file scope starts with `prefix`. The body calls PREFIX_is_finite.
Statements ToStatements(const TypedGraph& graph, int observation_size, const std::string& prefix);

/// Returns "float" or "double".
std::string TypeName(Precision type);

/// Returns the definition of a constant array, in which each number reads back to the same bits.
std::string ArrayOf(const std::string& name, std::span<const double> values, Precision type);

}  // namespace myna
