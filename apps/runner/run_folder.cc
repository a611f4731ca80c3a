#include "apps/runner/run_folder.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "apps/runner/identity.h"
#include "core/checksum.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/policy_file.h"
#include "core/safetensors.h"
#include "core/toml.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExpert = "expert.safetensors";
constexpr const char* kCheckpoint = "checkpoint.safetensors";
constexpr FileFormat kCheckpointFormat{.name = "myna-checkpoint", .version = 1};

bool Holds(const fs::path& folder, const char* name) {
  std::error_code unreachable;
  return exists(folder / name, unreachable);
}

InputError Taken(const fs::path& folder, std::string_view evidence) {
  return InputError(Formatted("{} holds another run: {}. Choose another folder with --out.",
                              folder.string(), evidence));
}

void RequireSame(const Config& stored, const Config& config, const fs::path& folder) {
  const std::optional<std::string> key = RunDifference(stored, config);
  if (!key) return;
  if (RunDifference(WithoutCode(stored), config))
    throw Taken(folder, Formatted("its {} differs", *RunDifference(WithoutCode(stored), config)));
  throw InputError(
      Formatted("{0} holds a run of other code: its {1} differs. Choose another folder with --out; "
                "or, if the edit changes no result, set {1} to \"any\".",
                folder.string(), *key));
}

// Returns whether the folder holds this run, and throws if it holds another.
bool HoldsRun(const fs::path& folder, const Config& config) {
  if (Holds(folder, kConfigFileName)) {
    RequireSame(ReadToml(folder / kConfigFileName), config, folder);
    return true;
  }
  for (const char* name : {kLogFileName, kResultFileName, kCheckpoint, kExpert, kPolicyFileName}) {
    if (Holds(folder, name))
      throw Taken(folder, Formatted("it has {} but no {}", name, kConfigFileName));
  }
  return false;
}

fs::path Numbered(const fs::path& stem, int number) {
  return number > 1 ? fs::path(Formatted("{}-{}", stem.string(), number)) : stem;
}

// Highest first, and always with 1.
std::set<int, std::greater<>> TakenNumbers(const fs::path& stem) {
  std::set<int, std::greater<>> taken{1};
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(stem.parent_path(), error)) {
    const std::string name = entry.path().filename();
    const int number = std::atoi(name.substr(name.rfind('-') + 1).c_str());  // NOLINT(*-conversion)
    if (number > 1 && Numbered(stem, number) == entry.path()) taken.insert(number);
  }
  return taken;
}

}  // namespace

RunFolder::RunFolder(fs::path path, Config config, bool resume)
    : path_(std::move(path)), config_(std::move(config)) {
  HoldsRun(path_, config_);  // Before the lock too, so as to leave no trace in another's folder.
  lock_ = FileLock::Try(path_ / ".lock");
  if (!lock_)
    throw InputError(Formatted("{} is in use by a run that is still going.", path_.string()));
  const bool held = HoldsRun(path_, config_);
  if (held && !resume) {
    throw InputError(Formatted(
        "{} already holds this run. Add --resume to {}, or choose another folder with --out.",
        path_.string(), Holds(path_, kResultFileName) ? "see its result" : "carry on with it"));
  }
  const Config stored = held ? ReadToml(path_ / kConfigFileName) : Config();
  config_ = Continued(stored, config_);
  // It is new, or its files have moved, or its code was not yet recorded.
  if (FirstDifference(stored, config_)) ReplaceFile(path_ / kConfigFileName, ToToml(config_));
}

bool RunFolder::HoldsThisRun(const fs::path& path, const Config& config) try {
  return HoldsRun(path, config);
} catch (const InputError&) {  // It is another run's.
  return false;
}

std::optional<fs::path> RunFolder::Find(const fs::path& stem, const Config& config) {
  for (const int number : TakenNumbers(stem)) {
    if (HoldsThisRun(Numbered(stem, number), config)) return Numbered(stem, number);
  }
  return std::nullopt;
}

fs::path RunFolder::Choose(const fs::path& stem, const Config& config, bool resume) {
  if (const auto found = resume ? Find(stem, config) : std::nullopt) return *found;
  std::error_code error;
  for (int number = *TakenNumbers(stem).begin();; ++number) {
    // If it cannot be made, the constructor says why.
    fs::path folder = Numbered(stem, number);
    if (!exists(folder, error) && (create_directories(folder, error) || error)) return folder;
  }
}

fs::path RunFolder::log() const { return path_ / kLogFileName; }
fs::path RunFolder::policy() const { return path_ / kPolicyFileName; }
fs::path RunFolder::expert() const { return path_ / kExpert; }
fs::path RunFolder::result() const { return path_ / kResultFileName; }

std::string RunFolder::checksum() const {
  return Checksum().Add(ToToml(Portable(WithoutCode(config_)))).text();
}

std::optional<Json> RunFolder::ReadResult() const {
  if (!Holds(path_, kResultFileName)) return std::nullopt;
  Json stored =
      Json::parse(ReadFile(result(), size_t{64} << 20), nullptr, /*allow_exceptions=*/false);
  if (!stored.contains("config_crc32")) {
    throw InputError(
        Formatted("{} is damaged. Remove it to evaluate the run again.", result().string()));
  }
  if (stored["config_crc32"] != Json(checksum()))
    throw Taken(path_, "its result is for other options than its config.toml now has");
  return stored;
}

std::optional<Archive> RunFolder::ReadCheckpoint() const {
  if (!Holds(path_, kCheckpoint)) return std::nullopt;
  std::optional<TensorFile> file;
  try {
    file = ReadTensorFile(path_ / kCheckpoint, kCheckpointFormat);
  } catch (const InputError& error) {
    throw InputError(Formatted("{} Remove it to go on without it.", error.what()));
  }
  RequireSame(file->config, config_, path_);  // config.toml may have been edited since.
  return file->archive;
}

void RunFolder::WriteCheckpoint(const Archive& archive) const {
  WriteTensorFile(path_ / kCheckpoint, kCheckpointFormat, config_, archive);
}

}  // namespace myna
