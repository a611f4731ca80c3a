#pragma once

#include <string>

#include "apps/kit/new_folder.h"
#include "core/registry.h"

namespace myna {

/// Returns a working plugin, its test, and the files that build them against this install.
/// @throws InputError if the name is not fit for one, or is taken.
Files NewPlugin(Kind kind, const std::string& name, const Registry& registry);

}  // namespace myna
