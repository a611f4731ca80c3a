#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/study/sweep.h"

namespace myna {

struct Submission {
  std::string job;
  int tasks;
  std::filesystem::path logs;
};

/// Submits some of a plan's cells as one job array, of at most `most_tasks` and the cluster's
/// limit. Each task sweeps a shard of them. `options` go to sbatch as they are, after Myna's own.
/// @throws std::runtime_error, with what Slurm said, if it refuses.
Submission SubmitToSlurm(Plan plan, const std::vector<std::string>& cells,
                         const std::filesystem::path& folder, const Program& program,
                         std::optional<int> most_tasks, const std::vector<std::string>& options);

}  // namespace myna
