#pragma once

#include <span>
#include <string>

#include "core/graph.h"

namespace myna {

/// A graph as C99.
struct Statements {
  std::string constants;  ///< Definitions at file scope.
  std::string body;       ///< Of a function that reads `observation` and writes `action`.
  size_t stack_floats = 0;
};

/// Every name at file scope starts with `prefix`.
Statements ToStatements(const Graph& graph, int observation_size, const std::string& prefix);

/// Returns the definition of a constant array, in which each number reads back to the same float.
std::string ArrayOf(const std::string& name, std::span<const float> values);

}  // namespace myna
