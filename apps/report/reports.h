#pragma once

#include <filesystem>
#include <optional>

#include "apps/report/page.h"
#include "core/registry.h"

namespace myna {

/// How a report runs a policy again.
struct RerunOptions {
  Config changes;                 ///< As for LoadTrial.
  std::optional<bool> stability;  ///< As for StabilitySection.
};

/// @throws InputError if the folder's files are damaged, or the run has not finished.
Page RunReport(const std::filesystem::path& folder, const RerunOptions& rerun,
               const Registry& registry);
Page StudyReport(const std::filesystem::path& folder, const RerunOptions& rerun,
                 const Registry& registry);

/// Adds the sections that run a policy again: its trajectories, and then its stability.
void AddClosedLoop(const std::filesystem::path& run, const RerunOptions& rerun,
                   const Registry& registry, Page& page);

}  // namespace myna
