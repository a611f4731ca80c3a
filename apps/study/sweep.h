#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "apps/study/plan.h"

namespace myna {

/// In the folder of a cell whose last attempt failed, it says why.
inline constexpr const char* kFailureFileName = "failure.txt";

/// How to start Myna itself.
struct Program {
  std::filesystem::path file;
  std::vector<std::string> flags;  ///< That every command needs.
};

/// Returns the folders of the cells that have no result, each once, in the plan's order. With
/// `shards` above 1, they are those of shard `shard`, from 1, whatever the others have done.
std::vector<std::string> MissingCells(const Plan& plan, const std::filesystem::path& folder,
                                      int shard = 1, int shards = 1);

/// Runs some of a study's cells, each in a process of its own and `jobs` at a time. It waits for
/// any that another sweep is running. `watch` is told how many are done, and how many of those
/// failed. Returns false if a signal stopped it, once every run has saved its work.
bool RunCells(const std::filesystem::path& folder, const std::vector<std::string>& cells,
              const Program& program, int jobs,
              const std::function<void(size_t done, size_t failed)>& watch);

}  // namespace myna
