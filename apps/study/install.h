#pragma once

#include <filesystem>

#include "apps/study/study.h"

namespace myna {

/// Makes `folder` hold the study: its plan, and a run folder with a config.toml for each cell. A
/// cell that is there already keeps its folder, whatever it was called.
/// @throws InputError if the folder holds something else.
void Install(Study& study, const std::filesystem::path& folder);

}  // namespace myna
