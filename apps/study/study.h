#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "apps/study/plan.h"
#include "core/registry.h"

namespace myna {

/// A study whose every cell has been checked.
struct Study {
  Plan plan;
  std::vector<std::string> configs;  ///< Each cell's resolved options, as TOML.
  /// For a study of version 1, the other options that each cell may have been stored with, or "".
  std::vector<std::string> alternatives;
  std::filesystem::path file;  ///< Empty if it came through a pipe.
};

/// `changes` apply to every cell, after all else, apart from their key `seeds`, which replaces the
/// study's. `former_defaults` is as in Plan.
/// @throws InputError, naming the cell, if any cell is not a valid experiment.
Study ReadStudy(const std::filesystem::path& file, const Config& changes, bool former_defaults,
                const Registry& registry);

/// Returns the default title, and name of the folder.
std::string StudyName(const std::filesystem::path& file);

}  // namespace myna
