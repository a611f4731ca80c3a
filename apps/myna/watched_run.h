#pragma once

#include <optional>
#include <string>

#include "apps/myna/command_line.h"
#include "apps/runner/run.h"

namespace myna {

/// A run from the command line: its folder, its progress, and its answer to signals.
class WatchedRun {
 public:
  /// Declares --out, --resume and --study.
  explicit WatchedRun(CommandLine& line);

  /// Runs an experiment that was made from `given`, and returns the result. Without --out, the
  /// folder is runs/NAME. A signal ends the process, after a checkpoint.
  Json Finish(Experiment& experiment, const Config& given, const std::string& name);
  /// Those that Finish showed before it began.
  const std::vector<std::string>& early_warnings() const { return early_warnings_; }
  const std::filesystem::path& folder() const { return folder_; }

 private:
  bool Resumes(const Config& config, const std::string& name) const;
  Json FinishAsItIs(Experiment& experiment, const std::string& name);

  std::optional<std::string> out_;
  std::optional<std::string> study_;
  bool resume_ = false;
  std::vector<std::string> early_warnings_;
  std::filesystem::path folder_;
};

}  // namespace myna
