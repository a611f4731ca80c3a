// Fitting data to a system's spaces, or finding their own.
#pragma once

#include "apps/data/data_options.h"
#include "core/dataset.h"
#include "core/system.h"

namespace myna {

/// Makes one column of indices one-hot, if that is how the system shows a discrete observation.
void EncodeIndices(Dataset& data, const System& system);

/// @throws InputError if the data have other sizes than the system, or the options set their space.
void RequireSizes(const Dataset& data, const System& system, const DataOptions& options);

/// Returns the actions' space by the options, or else by the files, or else by a guess that it
/// notes.
/// @throws InputError if the actions do not fit it.
Space ActionSpace(Dataset& data, const DataOptions& options);

}  // namespace myna
