#include "apps/runner/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <system_error>

#include "core/error.h"

namespace myna {

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  // A file, and not the folder itself, because NFS locks only what is open for writing.
  if (!error) descriptor_ = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  if (!error) error.assign(errno, std::generic_category());
  if (descriptor_ >= 0) close(descriptor_);
  if (error == std::errc::operation_would_block) {
    throw InputError(std::format("{} is in use by a run that is still going.", folder.string()));
  }
  throw InputError(
      std::format("The folder {} cannot be written: {}.", folder.string(), error.message()));
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace myna
