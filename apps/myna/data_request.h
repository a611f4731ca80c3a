// What the commands that read and write demonstrations share.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/data/data_options.h"
#include "apps/myna/command_line.h"
#include "core/format.h"
#include "core/system.h"

namespace myna {

/// Demonstrations that a command line names, and the system that it names for them.
class DataRequest {
 public:
  /// Declares the arguments, of which the first is called `what`.
  DataRequest(CommandLine& line, const std::string& what);

  /// Follows CommandLine::Parse.
  Dataset Load();
  const DataOptions& options() const { return options_; }
  /// Null if none is named.
  const System* system() const { return system_.get(); }

 private:
  CommandLine& line_;
  std::string path_;
  DataOptions options_;
  std::unique_ptr<System> system_;
};

/// Where a command writes demonstrations.
class DataTarget {
 public:
  /// Declares --to and --force.
  explicit DataTarget(CommandLine& line);

  /// Follows CommandLine::Parse, and comes before the work.
  /// @throws InputError if the path is taken, or calls for no format that can be written.
  void Choose(const std::filesystem::path& path);
  void Write(const Dataset& data) const;

 private:
  CommandLine& line_;
  std::optional<std::string> name_;
  bool force_ = false;
  std::filesystem::path path_;
  std::unique_ptr<Format> format_;
};

void PrintNotes(const std::vector<std::string>& notes);

}  // namespace myna
