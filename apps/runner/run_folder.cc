#include "apps/runner/run_folder.h"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "core/files.h"
#include "core/policy_file.h"
#include "core/safetensors.h"
#include "core/toml.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr const char* kConfig = "config.toml";
constexpr const char* kLog = "log.jsonl";
constexpr const char* kResult = "result.json";
constexpr const char* kCheckpoint = "checkpoint.safetensors";
constexpr FileFormat kCheckpointFormat{.name = "myna-checkpoint", .version = 1};

bool Holds(const fs::path& folder, const char* name) {
  std::error_code unreachable;
  return exists(folder / name, unreachable);
}

InputError Taken(const fs::path& folder, std::string_view evidence) {
  return InputError(std::format("{} holds another run: {}. Choose another folder with --out.",
                                folder.string(), evidence));
}

void RequireSame(const Config& stored, const Config& config, const fs::path& folder) {
  if (const auto key = FirstDifference(stored, config))
    throw Taken(folder, std::format("its {} differs", *key));
}

// Returns whether the folder holds this run, and throws if it holds another.
bool HoldsRun(const fs::path& folder, const Config& config) {
  if (Holds(folder, kConfig)) {
    RequireSame(ReadToml(folder / kConfig), config, folder);
    return true;
  }
  for (const char* name : {kLog, kResult, kCheckpoint, kPolicyFileName}) {
    if (Holds(folder, name)) throw Taken(folder, std::format("it has {} but no {}", name, kConfig));
  }
  return false;
}

}  // namespace

RunFolder::RunFolder(fs::path path, Config config, bool resume)
    : path_(std::move(path)), config_(std::move(config)) {
  HoldsRun(path_, config_);  // Before the lock too, so as to leave no trace in another's folder.
  lock_.emplace(path_);
  if (!HoldsRun(path_, config_)) {
    ReplaceFile(path_ / kConfig, ToToml(config_));
  } else if (!resume) {
    throw InputError(std::format(
        "{} already holds this run. Add --resume to {}, or choose another folder with --out.",
        path_.string(), Holds(path_, kResult) ? "see its result" : "carry on with it"));
  }
}

fs::path RunFolder::Choose(const fs::path& stem, const Config& config, bool resume) {
  std::optional<fs::path> found;
  for (int number = 1;; ++number) {
    fs::path path = stem;
    if (number > 1) path += std::format("-{}", number);
    std::error_code error;
    if (!exists(path, error)) {
      if (found) return *found;
      // If it cannot be made, the constructor says why. If it now exists, another run was quicker.
      if (create_directories(path, error) || error) return path;
    }
    try {
      if (resume && HoldsRun(path, config)) found = path;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is another run's.
    }
  }
}

fs::path RunFolder::log() const { return path_ / kLog; }
fs::path RunFolder::policy() const { return path_ / kPolicyFileName; }
fs::path RunFolder::result() const { return path_ / kResult; }

std::optional<Archive> RunFolder::ReadCheckpoint() const {
  if (!Holds(path_, kCheckpoint)) return std::nullopt;
  std::optional<TensorFile> file;
  try {
    file = ReadTensorFile(path_ / kCheckpoint, kCheckpointFormat);
  } catch (const InputError& error) {
    throw InputError(std::format("{} Remove it to go on without it.", error.what()));
  }
  RequireSame(file->config, config_, path_);  // config.toml may have been edited since.
  return file->archive;
}

void RunFolder::WriteCheckpoint(const Archive& archive) const {
  WriteTensorFile(path_ / kCheckpoint, kCheckpointFormat, config_, archive);
}

}  // namespace myna
