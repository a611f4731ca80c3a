#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "apps/runner/file_lock.h"
#include "apps/runner/json.h"
#include "core/archive.h"
#include "core/config.h"

namespace myna {

/// The files of a run folder, apart from the policy's.
inline constexpr const char* kConfigFileName = "config.toml";
inline constexpr const char* kLogFileName = "log.jsonl";
inline constexpr const char* kResultFileName = "result.json";

/// The folder of one run, held for as long as this lives.
class RunFolder {
 public:
  /// Claims the folder for the run with these resolved options, and writes them to it.
  /// @throws InputError, having changed nothing, if the folder holds another run, or holds this one
  /// and `resume` is not set.
  RunFolder(std::filesystem::path path, Config config, bool resume);

  /// Creates and returns the next of `stem`, `stem-2`, ... after those that exist. With `resume`,
  /// it first looks among those that do for the last one that holds this run.
  static std::filesystem::path Choose(const std::filesystem::path& stem, const Config& config,
                                      bool resume);

  /// Returns the last of those that holds this run, if any does.
  static std::optional<std::filesystem::path> Find(const std::filesystem::path& stem,
                                                   const Config& config);
  static bool HoldsThisRun(const std::filesystem::path& path, const Config& config);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path log() const;
  std::filesystem::path policy() const;
  /// For an expert that is trained first.
  std::filesystem::path expert() const;
  /// It is written last, so a folder that has it holds a finished run.
  std::filesystem::path result() const;

  /// Of the resolved options, without those of code. A result carries it as `config_crc32`.
  std::string checksum() const;

  /// @throws InputError if the result is damaged, or is another run's.
  std::optional<Json> ReadResult() const;
  /// @throws InputError if the checkpoint is damaged, or is another run's.
  std::optional<Archive> ReadCheckpoint() const;
  void WriteCheckpoint(const Archive& archive) const;

 private:
  std::filesystem::path path_;
  Config config_;
  std::optional<FileLock> lock_;
};

}  // namespace myna
