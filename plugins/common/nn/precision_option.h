#pragma once

#include <string>

#include "core/schema.h"
#include "core/trainable.h"

namespace myna::nn {

/// Adds the option `precision`, for a Precision or an optional one. `more` follows its help.
template <class Variable>
void DeclarePrecision(Schema& schema, Variable& precision, const std::string& more = "") {
  schema.Choice("precision", precision, {"float32", "mixed", "bfloat16"},
                "mixed multiplies in bfloat16 in the backward pass, and bfloat16 in training's "
                "forward pass too, where the processor does that faster." +
                    more);
}

}  // namespace myna::nn
