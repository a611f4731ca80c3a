#pragma once

#include <string>

#include "apps/data/data_options.h"
#include "core/dataset.h"
#include "core/registry.h"
#include "core/system.h"

namespace myna {

/// Reads demonstrations, and applies the options that fix them. With a system, which may be null,
/// they have its sizes and action space, and every ending is known.
/// @throws InputError, naming the file and the cause, if they cannot be used.
Dataset LoadDataset(const DataOptions& options, const Registry& registry, const System* system);

/// Returns the CRC-32 of all that a learner can see of them, as 8 hex digits.
std::string ChecksumOf(const Dataset& data);

}  // namespace myna
