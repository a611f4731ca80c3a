#pragma once

#include <filesystem>

#include "apps/study/study.h"

namespace myna {

/// Makes `folder` hold the study: its plan, and a run folder with a config.toml for each cell. A
/// cell that is there already keeps its folder, whatever it was called. Returns how many of those
/// had no record of their code, and are taken to be of today's.
/// @throws InputError if the folder holds something else; or, unless `force` is set, another study.
int Install(Study& study, const std::filesystem::path& folder, bool force);

}  // namespace myna
