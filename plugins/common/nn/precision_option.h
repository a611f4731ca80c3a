#pragma once

#include <string>

#include "core/schema.h"
#include "core/trainable.h"

namespace myna::nn {

/// Adds the option `precision`, for a Precision or an optional one. `more` follows its help.
template <class Variable>
void DeclarePrecision(Schema& schema, Variable& precision, const std::string& more = "") {
  schema.Choice(
      "precision", precision, {"float32", "mixed"},
      "mixed multiplies in bfloat16 in the backward pass, where the processor does that faster." +
          more);
}

}  // namespace myna::nn
